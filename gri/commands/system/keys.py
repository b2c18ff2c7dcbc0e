"""A command's keys: where its config files are, and what its settings class declares."""

from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from gri.core.options import VERBATIM, Options
from gri.runs.identity import CONF

MISSING = "???"  # OmegaConf's mark for a value that must be given
# Fields that are filled with what was typed and chosen, where a settings class has them.
RECORDS = "command", "choices", "overrides"


def config_file(name: str) -> Path | None:
    path = CONF.joinpath(*name.split()).with_suffix(".yaml")
    return path if path.exists() else None


def defaults(settings: type[Options]) -> dict[str, Any]:
    return {
        key: MISSING
        if field.is_required()
        else to_jsonable_python(field.get_default(call_default_factory=True))
        for key, field in settings.model_fields.items()
        if key not in RECORDS
    }


def is_path(settings: type[Options], key: str) -> bool:
    return Path in _traits(settings, key)


def is_string(settings: type[Options], key: str) -> bool:
    return str in _traits(settings, key)


def is_verbatim(settings: type[Options], key: str) -> bool:
    return VERBATIM in _traits(settings, key)


def takes_names(settings: type[Options], key: str) -> bool:
    """Whether the user names the entries under this key, as in `runs.NAME.topics=`."""
    entries = (get_args(each)[1] for each in _traits(settings, key) if get_origin(each) is dict)
    return any(isinstance(entry, type) and issubclass(entry, BaseModel) for entry in entries)


def _traits(settings: type[Options], key: str) -> list[Any]:
    field = settings.model_fields.get(key)
    return [*_unwrapped(field.annotation), *field.metadata] if field else []


def _unwrapped(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for part in get_args(annotation):
            yield from _unwrapped(part)
    else:
        yield annotation
