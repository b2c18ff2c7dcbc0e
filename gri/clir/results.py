"""The folder of a study or a fit. Like a run's, it is never given to another one's results."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gri.clir.collections.datasets import is_dataset
from gri.clir.search.run_lexicon import lexicon_checksum
from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.files import check_writable, checksum
from gri.core.options import Options
from gri.core.overwriting import OwnFile

MODELS, REPORT = "models.json", "report.html"
_INCIDENTAL = {"out", "sheet", "sheet_encoding"}  # an assessor's scores complete the same study


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    command: str
    job: str

    @classmethod
    def of(cls, path: Path, command: str, options: Options) -> Self:
        """The job is the keys, with checksums in place of files."""
        return cls(path, command, fingerprint(_identity(options.model_dump(exclude=_INCIDENTAL))))

    def file(self, name: str | Path) -> OwnFile:
        return OwnFile(self.path / name, self.command, self.job)

    def claim(self, names: Iterable[str | Path] = ()) -> None:
        """Before the long work, for these files, the models and the report."""
        if (self.path / "metrics.json").exists():
            cause = "a training run is here, with its own report; choose another out="
            raise InputError(cause, self.path)
        for name in (MODELS, REPORT, *names):
            self.file(name).require_replaceable()
        check_writable(self.path)


def _identity(value: object) -> object:
    if isinstance(value, dict):
        return {key: _identity(each) for key, each in value.items() if each is not None}
    if not isinstance(value, Path):
        return value
    if is_dataset(value):
        return str(value)
    if value.is_fifo():  # what it will give cannot be known
        return uuid.uuid4().hex
    return lexicon_checksum(value) if (value / "metrics.json").is_file() else checksum(value)
