"""The top-level keys, checked, and the groups' objects, built. `conf/` explains each key."""

from functools import partial
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_type_hints

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from pydantic import (
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    create_model,
    field_validator,
)

from gri.core.errors import InputError
from gri.core.options import Options

if TYPE_CHECKING:
    from gri.skipgram.module import SkipGram

GROUPS = ("data", "loss", "graph", "engine", "mapping", "retrieval", "trainer", "logger")

Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Settings(Options):
    out: Path
    seed: Seed
    thr: Annotated[float, Field(gt=0, le=1)]
    threads: Annotated[int, Field(ge=1, le=1024)] | None
    max_words: PositiveInt
    encoding: str | None
    dictionary_encoding: str | None
    lexicon_k: PositiveInt
    lexicon_words: PositiveInt | None
    choices: dict[str, str] = {}  # noqa: RUF012 (each group's file, as in loss: proc_init)
    overrides: list[str] = []  # noqa: RUF012 (the command's arguments, for the record)
    command: str | None = None

    @classmethod
    def of(cls, config: DictConfig) -> Self:
        return cls.check({key: value for key, value in plain(config).items() if key not in GROUPS})


class MapSettings(Settings):
    model_config = ConfigDict(extra="ignore")  # a preset also sets keys of training

    source: Path | None
    target: Path | None


class TrainSettings(Settings):
    alpha: Annotated[float, Field(gt=0, le=1)]
    dim: Annotated[int, Field(ge=2, le=4096)]
    window: Annotated[int, Field(ge=1, le=100)]
    negatives: Annotated[int, Field(ge=1, le=200)]
    sample: Annotated[float, Field(ge=0, le=1)]
    min_count: PositiveInt
    target_min_count: PositiveInt | None
    epochs: PositiveInt
    subwords: tuple[PositiveInt, PositiveInt] | None
    target_seed: Seed
    tokenizer: Literal["words", "paper"]
    checks: NonNegativeInt

    @field_validator("subwords")
    @classmethod
    def _shortest_first(cls, sizes: tuple[int, int] | None) -> tuple[int, int] | None:
        if sizes and sizes[0] > sizes[1]:
            raise ValueError("give the shortest n-gram and then the longest, as in [4,6]")
        return sizes

    def skipgram(self, seed: int) -> "SkipGram":
        from gri.skipgram.module import SkipGram  # late, so that checking keys loads no torch

        return SkipGram(self.dim, self.window, self.negatives, self.sample, self.epochs, seed)


SETTINGS: dict[str, type[Settings]] = {"train": TrainSettings, "map": MapSettings}


def plain(config: DictConfig) -> dict[str, Any]:
    values: Any = OmegaConf.to_container(config, resolve=True)
    return values


def build(config: DictConfig, group: str) -> Any:
    """The object that a group's file describes, or None for an empty one such as `loss=none`."""
    if "_target_" not in config[group]:
        return None
    try:
        built = instantiate(config[group], _convert_="all")
        return _checked(built) if group == "loss" else built
    except (InstantiationException, ValidationError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, ValidationError):
            fault = cause.errors()[0]
            must = fault["msg"].replace("Input should", "must")
            key = ".".join(map(str, [group, *fault["loc"][:1]]))
            raise InputError(f"{key}={fault['input']}: {must}") from None
        if isinstance(cause, InputError):
            raise cause from None
        raise


def _checked(loss: partial[Any]) -> partial[Any]:
    """A loss is made only once the target is trained, so its keys are held to its types now."""
    try:
        signature(loss.func).bind_partial(**loss.keywords)
    except TypeError as error:
        raise InputError(f"the loss {error}") from None
    types = get_type_hints(getattr(loss.func, "__init__"), include_extras=True)  # noqa: B009
    fields: dict[str, Any] = {key: (types.get(key, Any), ...) for key in loss.keywords}
    model = create_model("Keys", __config__=ConfigDict(arbitrary_types_allowed=True), **fields)
    return partial(loss.func, **dict(model(**loss.keywords)))
