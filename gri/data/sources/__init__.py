"""Where the corpora and dictionaries come from. Each source is a function that Hydra calls."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataFiles:
    """The files of one task. Exactly one of `target_text` and `target_vectors` is set."""

    source_text: Path
    target_text: Path | None = None
    target_vectors: Path | None = None
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    dictionary: Path | None = None
    source_lang: str | None = None
    target_lang: str | None = None
