"""The command line: table names, the study's own keys, and keys for `gri train`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, PositiveInt

from experiments.paper.definitions import METHODS, TABLES
from gri.commands.system.arguments import Arguments
from gri.core.errors import InputError
from gri.core.options import Options, unquote

Names = Annotated[
    tuple[str, ...] | None, BeforeValidator(lambda text: text.split(",") if text else None)
]
_SET_BY_METHODS = "experiment", "loss", "graph", "alpha", "seed"


class PaperOptions(Options):
    """usage: python -m experiments.paper TABLE ... [key=value ...]

    Train what the tables lack, then write each as Markdown, CSV and LaTeX. Keys that are not
    listed here go to every `gri train`, with {lang} replaced by the language. One such as
    exact.lr= goes to the exact engine alone.

      python -m experiments.paper table1 table3 data=toy seeds=2
      python -m experiments.paper table1 data=newscrawl
      python -m experiments.paper table1 langs=uk data=files data.source_text={lang}.txt ...
    """

    data: str
    """newscrawl (the paper's data and tokenisers), files, demo or toy"""
    out: Path = Path("runs/paper")
    """the tables, and under it the runs that they share"""
    langs: Names = None
    """as in uk,ta; by default bn,uk,ta with newscrawl"""
    rows: Names = None
    """only these methods, and those that they are compared with"""
    seeds: PositiveInt = 5
    """runs of each method; seeds.METHOD=3 sets it for one"""
    other_english: Path | None = None
    """the text of another domain for table2; newscrawl has Common Crawl"""
    graph_vectors: Path | None = None
    """the edges of the paper's graph; by default GoogleNews with newscrawl, else the target's"""
    train: bool = True
    """false tabulates the finished runs, and trains nothing"""


class Request:
    """All that was asked for, checked."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.tables = [argument for argument in arguments if "=" not in argument]
        if not self.tables:
            raise InputError(f"name a table: {', '.join(TABLES)}")
        _require_known(self.tables, TABLES, "table")
        typed = Arguments.parse([argument for argument in arguments if "=" in argument])
        keys = dict(argument.split("=", 1) for argument in typed.overrides)
        own = {key: keys.pop(key) for key in PaperOptions.model_fields if key in keys}
        given = {key: unquote(value) for key, value in own.items() if value != "null"}
        self.options = PaperOptions.check(given)
        self._seeds = {
            key.removeprefix("seeds."): PaperOptions.check(given | {"seeds": keys.pop(key)}).seeds
            for key in list(keys)
            if key.startswith("seeds.")
        }
        _require_known([*self._seeds, *(self.options.rows or ())], METHODS, "method")
        for key in _SET_BY_METHODS:
            if key in keys:
                raise InputError(f"{key}= is set by each row; choose among them with rows=, seeds=")
        self.overrides = keys
        default = ("bn", "uk", "ta") if self.options.data == "newscrawl" else (self.options.data,)
        self.langs = self.options.langs or default
        self._check_langs()

    def seeds(self, method: str) -> range:
        return range(1, 1 + self._seeds.get(method, self.options.seeds))

    def _check_langs(self) -> None:
        if not all(lang.replace("-", "").replace("_", "").isalnum() for lang in self.langs):
            raise InputError("langs= must be codes with commas between them, as in uk,ta")
        if "data.lang" in self.overrides:
            raise InputError("choose the languages with langs=, not data.lang=")
        varies = self.options.data == "newscrawl" or "{lang}" in "".join(self.overrides.values())
        if len(self.langs) > 1 and not varies:
            raise InputError("several langs= need {lang} in the names of their files")


def _require_known(names: Sequence[str], known: dict[str, Any], what: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"there is no {what} '{name}'; they are {', '.join(known)}")
