"""Typed settings, with one-line messages for mistakes."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gri.core.errors import InputError

VERBATIM = "verbatim"
# Free text, such as a query: its commas part no sweep, and its `${...}` is no interpolation.
Verbatim = Annotated[str, VERBATIM]


class Options(BaseModel):
    """A command's keys. The class's docstring and its fields' docstrings are its help."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, protected_namespaces=()
    )

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        """The settings that these `key=value` arguments give."""
        return cls._command().read(arguments)

    @classmethod
    def check(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            raise InputError(cls._explain(faults[0])) from None

    @classmethod
    def help(cls) -> str:
        return cls._command().help(flags=False)

    @classmethod
    def _command(cls) -> Any:
        """Found by name, since commands are built on this module and not the other way round."""
        return resolve_name("gri.commands.command:Command")(cls.__name__, cls, print)

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            return unknown_key(key, list(cls.model_fields))
        if fault["type"] == "missing":
            return f"{key}= is required"
        cause = fault["msg"].replace("Input should", "must").removeprefix("Value error, ")
        return f"{key}={fault['input']}: {cause}" if key else cause


def unknown_key(key: str, known: Sequence[str]) -> str:
    close = get_close_matches(key, known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
    return f"there is no key '{key}'; {hint}"


def unquote(value: str) -> str:
    """Drop the quotes that Hydra users put round a value."""
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return value[1:-1] if quoted else value


Share = Annotated[float, Field(gt=0, lt=1)]


class Hyperparameters(BaseModel):
    """Numbers that a config may set. A run stores them, and so never reads later defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
