"""What the kinds of table share: the walk over rows, and the way that figures are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan, nan
from statistics import fmean, stdev
from typing import Any

from experiments.paper.definitions import METHODS, Row, Table
from experiments.paper.sheets import LEAK_MARK
from experiments.paper.study import Replication
from gri.core.errors import InputError
from gri.core.pages import number
from gri.evaluation.bootstrap import paired_bootstrap, word_scores
from gri.reporting.comparison import signed
from gri.runs.run import Run


@dataclass(frozen=True)
class TableEntry:
    """One method in one language: its runs, and those that it is compared with."""

    lang: str
    method: str
    row: Row
    runs: list[Run]
    rivals: list[Run]

    @property
    def shown(self) -> dict[str, str]:
        return {"Language": self.lang, "Method": label(self.method, self.runs)}

    @property
    def figures(self) -> dict[str, Any]:
        names = {"lang": self.lang, "method": self.method, "seeds": len(self.runs)}
        return names | {"saw_test_dictionary": leaked(self.runs)}

    def published(self, figure: str) -> float:
        return self.row.published.get(figure, {}).get(self.lang, nan)

    def gain(self, split: str, all_words: bool = False) -> tuple[str, dict[str, float]]:
        """Points of P@1 over the rivals, with the interval: as it is shown, and as figures."""
        names = "gain", "gain_low", "gain_high"
        if not self.rivals or split not in self.runs[0].metrics:
            return "–", dict.fromkeys(names, nan)
        sides, score = (self.runs, self.rivals), "p1_all" if all_words else "p1"
        ours, theirs = (word_scores([run.outcomes[split] for run in runs], score) for runs in sides)
        our_seeds, their_seeds = ([run.config["seed"] for run in runs] for runs in sides)
        gain = paired_bootstrap(ours, theirs, same_seeds=our_seeds == their_seeds)
        points = [100 * x for x in gain[:3]] if gain else [nan] * 3
        return "{} ({} to {})".format(*map(signed, points)), dict(zip(names, points, strict=True))


def entries(study: Replication, table: Table) -> Iterator[TableEntry]:
    """The rows that have a finished run."""
    for lang in study.request.langs:
        for method, row in table.rows.items():
            if runs := study.runs(table, lang, method):
                if "test" not in runs[0].metrics:
                    raise InputError("the tables need a test dictionary", runs[0].path)
                rivals = study.runs(table, lang, row.against) if row.against != method else []
                yield TableEntry(lang, method, row, runs, rivals)


def leaked(runs: Sequence[Run]) -> bool:
    return any(run.metrics["saw_test_dictionary"] for run in runs)


def label(method: str, runs: Sequence[Run]) -> str:
    return METHODS[method].label + f" {LEAK_MARK}" * leaked(runs)


def values(runs: Sequence[Run], group: str, key: str, scale: float = 100) -> list[float]:
    """One figure of `metrics.json` from each run that has it."""
    return [scale * run.metrics[group][key] for run in runs if key in run.metrics.get(group, {})]


def moments(name: str, sample: Sequence[float]) -> dict[str, float]:
    """The mean and the sample standard deviation."""
    deviation = stdev(sample) if len(sample) > 1 else nan
    return {name: fmean(sample) if sample else nan, f"{name}_sd": deviation}


def spread(sample: Sequence[float], digits: int = 1) -> str:
    mean, deviation = (number(figure, digits) for figure in moments("", sample).values())
    return f"{mean} ± {deviation}" if len(sample) > 1 else mean


def as_printed(published: float) -> str:
    """With no more digits than the paper has."""
    return "–" if isnan(published) else f"{published:g}"
