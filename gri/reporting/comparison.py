"""Every setting of a sweep against one of them, by paired bootstrap over seeds and words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import isnan
from pathlib import Path

import pandas as pd

from gri.core.errors import InputError
from gri.core.options import unknown_key, unquote
from gri.core.pages import number
from gri.evaluation.bootstrap import LEVEL, RESAMPLES, Gain, paired_bootstrap, word_scores
from gri.reporting.sweep import Ranking, Setting, Sweep
from gri.reporting.sweep_figures import SCORES

SPLITS = "dev", "test"
BEST = "best"
METHOD = (
    f"Gains are in points, with a {LEVEL:.0%} interval and a two-sided p from {RESAMPLES:,} paired "
    "resamples of the seeds and of the words that count in every run of both settings. Few seeds "
    "understate the seeds' noise, and one leaves it out. No p is corrected for the number of "
    "settings, and a setting that was chosen on dev is flattered there."
)


@dataclass(frozen=True)
class Comparison:
    """A ranking's other settings, each with its gain over the reference on each split."""

    reference: Setting
    by: str
    gains: list[tuple[Setting, dict[str, Gain]]]
    chosen_from: int  # the settings that `against` could mean

    @property
    def title(self) -> str:
        among = f", the best on dev of {self.chosen_from} settings" * (self.chosen_from > 1)
        return f"Gain in {SCORES[self.by]} over {self.reference.name}{among}"

    def table(self) -> pd.DataFrame:
        """As text, a row for each setting."""
        rows = []
        for setting, gains in self.gains:
            row = setting.keys | {"seeds": str(len(setting.runs))}
            for split in SPLITS:
                if any(split in others for _, others in self.gains):
                    row |= _shown(split, gains.get(split))
            rows.append(row | {"": setting.mark})
        table = pd.DataFrame(rows)
        return table if any(table[""]) else table.drop(columns="")

    def figures(self) -> pd.DataFrame:
        """Unrounded fractions, a row for each setting and split."""
        return pd.DataFrame(
            setting.keys
            | {"against": self.reference.name, "split": split, "score": self.by}
            | {"gain": gain.mean, "low": gain.low, "high": gain.high, "p": gain.p}
            | {"words": gain.words, "seeds": len(setting.runs)}
            | {"saw_test_dictionary": setting.leaked or self.reference.leaked}
            for setting, gains in self.gains
            for split, gain in gains.items()
        )


def compare(sweep: Sweep, against: str | Path = BEST) -> list[Comparison]:
    """`against` is `best`, keys as in `loss=l2 alpha=0.5`, or the folder of one or more runs.

    Where it fits several settings, it means the best of them on dev. A ranking in which it fits
    none is compared with another ranking's.
    """
    meant = _meant(sweep, against)
    fitting = [[each for each in ranking.settings if each in meant] for ranking in sweep.rankings]
    comparisons = []
    for ranking, candidates in zip(sweep.rankings, fitting, strict=True):
        candidates = candidates or next(filter(None, fitting))
        reference = candidates[0]
        if len(candidates) > 1 and isnan(reference.mean("dev", sweep.by)):
            names = "; ".join(each.name for each in candidates[:3])
            cause = f"fits {len(candidates)} settings, and there is no dev score to choose by"
            raise InputError(f"against={against} {cause}; name one, such as: {names}")
        if gains := _gains(ranking, reference):
            comparisons.append(Comparison(reference, sweep.by, gains, len(candidates)))
    if not comparisons:
        raise InputError(f"against={against}: no other setting is scored on any of its words")
    return comparisons


def _gains(ranking: Ranking, reference: Setting) -> list[tuple[Setting, dict[str, Gain]]]:
    @cache
    def reference_scores(split: str) -> pd.DataFrame:
        return _word_scores(reference, split, ranking.by)

    def gains(setting: Setting) -> dict[str, Gain]:
        same_seeds = setting.seeds == reference.seeds
        found = {
            split: paired_bootstrap(
                _word_scores(setting, split, ranking.by), reference_scores(split), same_seeds
            )
            for split in SPLITS
        }
        return {split: gain for split, gain in found.items() if gain}

    rows = [(setting, gains(setting)) for setting in ranking.settings if setting is not reference]
    return rows if any(found for _, found in rows) else []


def _word_scores(setting: Setting, split: str, by: str) -> pd.DataFrame:
    return word_scores([run.outcomes.get(split, []) for run in setting.runs], by)


def _shown(split: str, gain: Gain | None) -> dict[str, str]:
    names = f"{split} gain", f"{split} p", f"{split} words"
    if gain is None:
        return dict.fromkeys(names, "–")
    mean, low, high = (signed(100 * each) for each in gain[:3])
    p = "< 0.001" if gain.p < 0.001 else number(gain.p)
    return dict(zip(names, (f"{mean} ({low} to {high})", p, str(gain.words)), strict=True))


def signed(value: float, digits: int = 1) -> str:
    return ("+" if round(value, digits) > 0 else "") + number(value, digits)


def _meant(sweep: Sweep, against: str | Path) -> list[Setting]:
    if not sweep.settings:
        raise InputError("no run here has a result to compare", sweep.path)
    if against == BEST:
        meant = [setting for setting in sweep.settings if not setting.leaked]
    elif isinstance(against, Path):
        counted = {each.path: each.path for each in sweep.runs} | sweep.repeats
        top = against.resolve()
        inside = {run for path, run in counted.items() if path.resolve().is_relative_to(top)}
        meant = [each for each in sweep.settings if any(run.path in inside for run in each.runs)]
    else:
        keys = _typed_keys(against, sweep)
        meant = [setting for setting in sweep.settings if _fits(setting, keys)]
    if not meant:
        names = "; ".join(setting.name for setting in sweep.settings[:5])
        raise InputError(f"against={against} fits no finished setting; among them are: {names}")
    return meant


def _typed_keys(against: str, sweep: Sweep) -> dict[str, str]:
    """Spaces or commas part them, so that a setting's name and a job's name both serve."""
    pairs = [each.partition("=") for each in re.split(r"[\s,]+(?=[\w.]+=)", against.strip(" †"))]
    if not all(equals for _, equals, _ in pairs):
        cause = f"is no folder; give one, or {BEST}, or keys as in against='loss=l2 alpha=0.5'"
        raise InputError(f"against={against} {cause}")
    known = list(dict.fromkeys(key for setting in sweep.settings for key in setting.all_keys))
    for key, _, _ in pairs:
        if key == "seed":
            raise InputError("against= takes no seed, since a setting is all of its seeds")
        if key not in known:
            raise InputError(f"against={against}: {unknown_key(key, known)}")
    return {key: unquote(value) for key, _, value in pairs}


def _fits(setting: Setting, keys: Mapping[str, str]) -> bool:
    own = setting.all_keys
    return all(key in own and _is_same(own[key], value) for key, value in keys.items())


def _is_same(stored: str, typed: str) -> bool:
    """A file is shown as its name, an @ and a little of its checksum."""
    try:
        return float(stored) == float(typed)
    except ValueError:
        spellings = stored, stored.rpartition("@")[0]
        return Path(typed).name.lower().replace(" ", "") in (
            each.lower().replace(" ", "") for each in spellings if each
        )
