"""From a config group to the object that it names."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from typing import Any, TypeVar, get_type_hints

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import ConfigDict, ValidationError, create_model

from gri.core.errors import InputError
from gri.core.interpolation import literally

Part = TypeVar("Part")


def build(config: Mapping[Any, Any], group: str, kind: Callable[..., Part]) -> Part:
    """The object that a group's file describes, which must be of the class `kind`."""
    if (part := build_optional(config, group, kind)) is None:
        raise InputError(f"the {group} file needs a _target_")
    return part


def build_optional(
    config: Mapping[Any, Any], group: str, kind: Callable[..., Part] | None = None
) -> Part | None:
    """None for an empty group, such as `graph=none`."""
    if "_target_" not in config[group]:
        return None
    try:
        part = instantiate(literally(config[group]), _convert_="all")
    except InstantiationException as error:
        raise _explained(error, group) from None
    if isinstance(kind, type) and not isinstance(part, kind):
        needs = "_partial_: true" if kind is partial else f"a _target_ that gives a {kind.__name__}"
        raise InputError(f"the {group} file needs {needs}")
    return part


def checked_loss(loss: partial[Part]) -> partial[Part]:
    """A loss is made only once the target is trained, so its keys are held to its types now."""
    try:
        signature(loss.func).bind_partial(**loss.keywords)
    except TypeError as error:
        raise InputError(f"the loss {error}") from None
    types = get_type_hints(getattr(loss.func, "__init__"), include_extras=True)  # noqa: B009
    fields: dict[str, Any] = {key: (types.get(key, Any), ...) for key in loss.keywords}
    model = create_model("Keys", __config__=ConfigDict(arbitrary_types_allowed=True), **fields)
    try:
        return partial(loss.func, **dict(model(**loss.keywords)))
    except ValidationError as error:
        raise _explained(error, "loss") from None


def _explained(error: Exception, group: str) -> BaseException:
    cause = error.__cause__ or error
    if isinstance(cause, ValidationError):
        fault = cause.errors()[0]
        key = ".".join(map(str, [group, *fault["loc"][:1]]))
        return InputError(f"{key}={fault['input']}: {fault['msg'].replace('Input should', 'must')}")
    if isinstance(cause, ImportError):
        return InputError(f"the {group}'s code cannot be imported: {cause.__cause__ or cause}")
    return cause
