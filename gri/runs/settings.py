"""The top-level keys of `gri train`, `gri map` and `gri embed`. `conf/` explains each."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator

from gri.core.errors import InputError
from gri.core.options import Options, Verbatim, unknown_key
from gri.text.languages import LanguageTag

if TYPE_CHECKING:
    from gri.data.corpus import Corpus
    from gri.data.vectors import Vectors
    from gri.skipgram.module import SkipGram

GROUPS = (
    *("data", "loss", "graph", "convolution", "engine", "mapping", "retrieval"),
    *("trainer", "callbacks", "logger"),
)

DICTIONARIES = (
    "train",
    "dev",
    "test",
    "dictionary",
    "parallel_source",
    "parallel_target",
    "parallel",
)
LANGUAGES = "source_lang", "target_lang"
SPELLING_FILES = "source_spelling", "target_spelling"
ORTHOGRAPHY = (
    *("source_letters", "target_letters", "source_keep_case", "target_keep_case"),
    *SPELLING_FILES,
)
RandomSeed = Annotated[int, Field(ge=0, lt=2**63)]


class CommonSettings(Options):
    out: Path
    seed: RandomSeed
    threads: Annotated[int, Field(ge=1, le=1024)] | None
    max_words: PositiveInt
    encoding: str | None
    normalization: Literal[1, 2, 3] = 3  # the version of the spelling rules, which a run keeps
    choices: dict[str, str] = {}  # noqa: RUF012 (each group's file, as in loss: proc_init)
    overrides: list[str] = []  # noqa: RUF012 (the command's arguments, for the record)
    command: str | None = None

    groups: ClassVar[tuple[str, ...]] = GROUPS  # which are checked as they are built

    @classmethod
    def of(cls, config: Mapping[Any, Any]) -> Self:
        values = plain(config).items()
        passed = *cls.groups, "settings_from"
        return cls.check({key: value for key, value in values if key not in passed})


class Settings(CommonSettings):
    """The keys of a command that writes a run."""

    thr: Annotated[float, Field(gt=0, le=1)]
    dictionary_encoding: str | None
    dictionary_columns: list[int | str | list[int | str]] | None
    split: Literal["muse", "all"]
    hold_target: bool
    lexicon_k: PositiveInt
    lexicon_words: PositiveInt | None
    write_vectors: bool


class SkipGramSettings(CommonSettings):
    """The keys of a command that trains vectors."""

    dim: Annotated[int, Field(ge=2, le=4096)]
    window: Annotated[int, Field(ge=1, le=100)] | None
    negatives: Annotated[int, Field(ge=1, le=200)]
    sample: Annotated[float, Field(ge=0, le=1)] | None
    min_count: PositiveInt | None
    epochs: PositiveInt | None
    subwords: tuple[PositiveInt, PositiveInt] | None
    tokenizer: Literal["words", "paper"]
    text_field: str | None

    @field_validator("subwords")
    @classmethod
    def _shortest_first(cls, sizes: tuple[int, int] | None) -> tuple[int, int] | None:
        if sizes and sizes[0] > sizes[1]:
            raise ValueError("give the shortest n-gram and then the longest, as in [4,6]")
        return sizes

    def skipgram(self, seed: int, text: "Corpus | Vectors") -> "SkipGram":
        """A key that is null follows the size of the text."""
        from gri.data.corpus import Corpus, scale_of
        from gri.skipgram.module import SkipGram  # late, so that checking keys loads no torch

        scale = scale_of(text.tokens if isinstance(text, Corpus) else 0)
        sample = scale.sample if self.sample is None else self.sample
        window, epochs = self.window or scale.window, self.epochs or scale.epochs
        return SkipGram(self.dim, window, self.negatives, sample, epochs, seed)


class TrainSettings(Settings, SkipGramSettings):
    alpha: Annotated[float, Field(gt=0, le=1)]
    target_min_count: PositiveInt | None
    target_seed: RandomSeed
    checks: NonNegativeInt


class MapSettings(Settings):
    model_config = ConfigDict(extra="ignore")  # a preset also sets keys of training

    run: Path | None = None
    source: Path | None = None
    target: Path | None = None
    corrections: Path | list[Path] | None = None

    @classmethod
    def check_keys(cls, config: Mapping[str, Any]) -> None:
        """Refuse a key that is neither of mapping nor, as a preset's may be, of training."""
        for key in config.keys() - {*cls.model_fields, *TrainSettings.model_fields, *GROUPS}:
            raise InputError(unknown_key(key, list(cls.model_fields)))
        known = [f"data.{key}" for key in (*DICTIONARIES, *LANGUAGES, *ORTHOGRAPHY)]
        for key in {f"data.{key}" for key in config["data"]} - set(known):
            raise InputError(unknown_key(key, known))


class EmbedSettings(SkipGramSettings):
    text: Path
    lang: LanguageTag | None
    letters: Verbatim | None
    spelling: Path | None
    keep_case: bool

    groups = "engine", "trainer"


def plain(config: Mapping[Any, Any]) -> dict[str, Any]:
    """Hydra's config as dictionaries and lists."""
    from omegaconf import OmegaConf

    is_hydras = OmegaConf.is_config(config)
    values: Any = OmegaConf.to_container(config, resolve=True) if is_hydras else dict(config)
    return values
