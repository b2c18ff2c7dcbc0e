"""The methods and the tables, as their YAML files give them."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

_HERE = Path(__file__).parent


class _Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Method(_Definition):
    label: str
    keys: str
    paper_graph: bool = False  # its edges come from `graph_vectors`, if there are any
    weights_of: str | None = None  # the method whose vectors are mapped again


class Row(_Definition):
    against: str = "baseline"
    published: dict[str, dict[str, float]] = {}  # by figure, then by language


class Table(_Definition):
    title: str
    kind: Literal["precision", "engines", "isometry", "errors", "changes", "measures", "stages"]
    english: Literal["same", "other"] = "same"
    rows: dict[str, Row]

    @property
    def methods(self) -> list[str]:
        """The rows, each after the method that it is compared with."""
        pairs = ((row.against, name) for name, row in self.rows.items())
        return list(dict.fromkeys(name for pair in pairs for name in pair))


def _read(path: Path) -> dict:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


METHODS = {name: Method(**each) for name, each in _read(_HERE / "methods.yaml").items()}
TABLES = {path.stem: Table(**_read(path)) for path in sorted(_HERE.glob("tables/*.yaml"))}
