"""The runs behind the tables. Each has one folder, so tables share them and none is repeated."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from omegaconf import DictConfig, open_dict

from experiments.paper.definitions import METHODS, Table
from experiments.paper.options import Request
from gri import pipeline
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.data.sources import googlenews
from gri.runs.folder import RunFolder
from gri.runs.identity import INCIDENTAL
from gri.runs.lineage import AFTER_TRAINING, KEYS
from gri.runs.run import Run

log = logging.getLogger("gri.paper")


@dataclass(frozen=True)
class Trial:
    lang: str
    english: str
    method: str
    seed: int

    def __str__(self) -> str:
        return f"{self.lang}-{self.english}/{self.method}/seed{self.seed}"


class Replication:
    def __init__(self, request: Request) -> None:
        self.request, self.options = request, request.options
        self.root = self.options.out.expanduser()

    def chosen(self, table: Table) -> Table:
        """The table with only the rows that were asked for, and those they are compared with."""
        if not self.options.rows:
            return table
        wanted = {name for name in table.rows if name in self.options.rows}
        wanted |= {table.rows[name].against for name in wanted}
        rows = {name: row for name, row in table.rows.items() if name in wanted}
        return table.model_copy(update={"rows": rows})

    def jobs(self, table: Table) -> list[Trial]:
        """Seed by seed, so that a study that is cut short has every row."""
        jobs = [
            Trial(lang, table.english, name, seed)
            for lang in self.request.langs
            for method in table.methods
            for seed in self.request.seeds(method)
            for name in (METHODS[method].weights_of, method)
            if name
        ]
        return sorted(dict.fromkeys(jobs), key=lambda job: job.seed)

    def train(self, jobs: list[Trial]) -> None:
        """A finished run is only checked to have the same settings and inputs."""
        configs = list(map(self.config, jobs))  # a mistake in the last must not wait for the first
        for number, (job, config) in enumerate(zip(jobs, configs, strict=True), 1):
            log.info("Run %d of %d: %s", number, len(jobs), job)
            if METHODS[job.method].paper_graph and (vectors := self._graph_vectors()):
                config = self.config(job, vectors)
            owner = METHODS[job.method].weights_of
            stored = RunFolder(self.folder(job)).stored_config()  # gri 0.1 made these by `train`
            if owner and (not stored or stored["command"] == "map"):
                pipeline.map_vectors(_from_run(self.folder(replace(job, method=owner)), config))
            else:
                pipeline.train(config)

    def runs(self, table: Table, lang: str, method: str) -> list[Run]:
        """A method's finished runs, one for each seed."""
        jobs = (Trial(lang, table.english, method, seed) for seed in self.request.seeds(method))
        return [Run(path) for path in map(self.folder, jobs) if (path / "metrics.json").exists()]

    def folder(self, job: Trial) -> Path:
        return self.root / str(job)

    def config(self, job: Trial, graph_vectors: Path | None = None) -> DictConfig:
        keys = {"data": self.options.data}
        keys["split"] = "muse"
        if self.options.data == "newscrawl":
            keys |= {"data.lang": job.lang, "tokenizer": "paper"}
        keys |= {
            key: value.replace("{lang}", job.lang) for key, value in self.request.overrides.items()
        }
        if job.english == "other":
            keys |= self._other_english()
        own = METHODS[job.method].keys.split()
        keys = _for_parts(keys, own)
        keys |= dict(key.split("=", 1) for key in own)
        if graph_vectors:
            keys["graph.vectors"] = str(graph_vectors)
        keys |= {"seed": str(job.seed), "out": str(self.folder(job))}
        return compose("train", [f"{key}={value}" for key, value in keys.items()])

    def _other_english(self) -> dict[str, str]:
        if self.options.data == "newscrawl" and not self.options.other_english:
            return {"data.english": "commoncrawl"}
        if self.options.data != "files" or not self.options.other_english:
            raise InputError("another domain needs data=newscrawl, or data=files other_english=")
        return {"data.target_text": str(self.options.other_english), "data.target_vectors": "null"}

    def _graph_vectors(self) -> Path | None:
        if self.options.graph_vectors:
            return self.options.graph_vectors.expanduser()
        return googlenews.download() if self.options.data == "newscrawl" else None


def _from_run(run: Path, config: DictConfig) -> DictConfig:
    """`gri map run=` with the keys of a whole run that act after training."""
    mapping = compose("map", [f"run={run}"])
    with open_dict(mapping):
        for key in (*KEYS, *AFTER_TRAINING, *INCIDENTAL, "choices", "overrides"):
            mapping[key] = config[key]
    return mapping


def _for_parts(keys: dict[str, str], own: list[str]) -> dict[str, str]:
    """Drop the keys of a part that the row lacks; turn exact.lr= into engine.lr= if it is exact."""
    kept: dict[str, str] = {}
    for key, value in keys.items():
        group, _, rest = key.partition(".")
        if group == "exact":
            kept |= {f"engine.{rest}": value} if "engine=exact" in own else {}
        elif group not in ("graph", "loss") or compose("train", own)[group]:
            kept[key] = value
    return kept
