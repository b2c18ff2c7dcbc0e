"""Where the corpora and dictionaries come from. Each source is a function that Hydra calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gri.core.errors import InputError
from gri.formats.spelling import KEYS, spelling_rules
from gri.text.languages import language_tag
from gri.text.normalizer import VERSION, Normalizer

Paths = Path | tuple[Path, ...]


@dataclass(frozen=True)
class DataFiles:
    """The files of one task. Aligned lines may stand in for either text."""

    source_text: Path | None
    target_text: Path | None = None
    target_vectors: Path | None = None
    train: Paths | None = None
    dev: Paths | None = None
    test: Paths | None = None
    dictionary: Paths | None = None
    source_lang: str | None = None
    target_lang: str | None = None
    parallel_source: Path | None = None  # line by line, a translation of `parallel_target`
    parallel_target: Path | None = None
    parallel: Path | None = None  # both sides in one file
    source_letters: str | None = None
    target_letters: str | None = None
    source_spelling: Path | None = None
    target_spelling: Path | None = None
    source_keep_case: bool | None = None
    target_keep_case: bool | None = None

    def __post_init__(self) -> None:
        for key in ("source_lang", "target_lang"):
            object.__setattr__(self, key, language(key, getattr(self, key)))

    @property
    def paths(self) -> dict[str, Paths]:
        return {name: path for name, path in vars(self).items() if isinstance(path, Path | tuple)}


def rules_of(keys: Mapping[str, Any], version: int = VERSION) -> tuple[Normalizer, Normalizer]:
    """The spelling rules that the keys of `data` ask for, of the source and of the target."""

    def rules(side: str) -> Normalizer:
        letters, spelling, keep_case = (keys.get(f"{side}_{key}") for key in KEYS)
        if keep_case not in (None, True, False):
            raise InputError(f"data.{side}_keep_case={keep_case}: must be true or false")
        lang = language(f"{side}_lang", keys.get(f"{side}_lang"))
        letters = None if letters is None else str(letters)
        return spelling_rules(lang, letters, spelling and str(spelling), bool(keep_case), version)

    return rules("source"), rules("target")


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
