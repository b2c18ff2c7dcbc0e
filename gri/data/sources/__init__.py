"""Where the corpora and dictionaries come from. Each source is a function that Hydra calls."""

from dataclasses import dataclass
from pathlib import Path

from gri.core.errors import InputError
from gri.text.languages import language_tag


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
    parallel_source: Path | None = None  # line by line, a translation of `parallel_target`
    parallel_target: Path | None = None

    def __post_init__(self) -> None:
        for key in ("source_lang", "target_lang"):
            object.__setattr__(self, key, language(key, getattr(self, key)))


def language(key: str, value: object) -> str | None:
    """The tag for the value of a key that names a language."""
    try:
        return None if value in (None, "") else language_tag(str(value))
    except ValueError as error:
        raise InputError(f"data.{key}={value}: {error}") from None


def line_count(key: str, value: object) -> int | None:
    """The value of a key that says how many lines to take."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or value < 1 or value % 1:
        raise InputError(f"data.{key}={value}: must be a whole number above 0, or null")
    return int(value)
