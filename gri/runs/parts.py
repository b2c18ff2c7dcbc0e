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
from gri.core.options import unknown_key

Part = TypeVar("Part")


def build(config: Mapping[Any, Any], group: str, kind: Callable[..., Part]) -> Part:
    """The object that a group's file describes, which must be of the class `kind`."""
    if (part := build_optional(config, group, kind)) is None:
        raise InputError(f"the {group} file needs a _target_")
    return part


def build_mapping(config: Mapping[Any, Any]) -> Any:
    """A mapping is any function, or an object that acts as one."""
    any_function: Any = Callable
    return build(config, "mapping", any_function)


def build_callbacks(config: Mapping[Any, Any]) -> list[Any]:
    """The group's file describes one callback, or several by name."""
    from pytorch_lightning import Callback

    group = config["callbacks"]
    named = {f"callbacks.{name}": part for name, part in group.items()}
    if "_target_" in group or not all(isinstance(x, Mapping | None) for x in group.values()):
        return [build(config, "callbacks", Callback)]
    return [build(named, name, Callback) for name, part in named.items() if part]


def build_optional(
    config: Mapping[Any, Any], group: str, kind: Callable[..., Part] | None = None
) -> Part | None:
    """None for an empty group, such as `graph=none`."""
    _refuse_idle_keys(config, group)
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


def _refuse_idle_keys(config: Mapping[Any, Any], group: str) -> None:
    """Hydra's `+` adds any key, and a dataclass drops those that it does not know."""
    given = [key for key in config[group] if not str(key).startswith("_")]
    if "_target_" not in config[group]:
        if given:
            choice = config.get("choices", {}).get(group, "none")
            raise InputError(f"there is no key '{group}.{given[0]}'; {group}={choice} has no keys")
        return
    target = {"_target_": config[group]["_target_"]}
    try:
        taken = signature(instantiate(target, _partial_=True).func).parameters
    except (InstantiationException, TypeError, ValueError):  # building it will give the cause
        return
    if not any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        for key in (key for key in given if key not in taken):
            raise InputError(unknown_key(f"{group}.{key}", [f"{group}.{name}" for name in taken]))


def checked_loss(loss: partial[Part]) -> partial[Part]:
    """A loss is made only once the target is trained, so its keys are held to its types now."""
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
        if fault["type"] == "extra_forbidden":
            return InputError(f"the {group} has no key '{'.'.join(map(str, fault['loc']))}'")
        key = ".".join(map(str, [group, *fault["loc"][:1]]))
        return InputError(f"{key}={fault['input']}: {fault['msg'].replace('Input should', 'must')}")
    if isinstance(cause, ImportError):
        return InputError(f"the {group}'s code cannot be imported: {cause.__cause__ or cause}")
    if type(cause).__name__ == "MisconfigurationException":  # Lightning's, which is not imported
        return InputError(f"{group}: {cause}")
    return cause
