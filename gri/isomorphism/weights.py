"""Finding the trainable weights that a loss has as attributes."""

from collections.abc import Iterator, Mapping

from torch import nn


def trainable_weights(loss: object, model: nn.Module) -> dict[str, nn.Parameter]:
    """By name, with those in its modules, lists and dictionaries, and without the model's."""
    names = {weight: name for name, weight in _walk(vars(loss), "")}  # a shared one counts once
    own = names.keys() - set(model.parameters())
    return {name: each for each, name in names.items() if each in own and each.requires_grad}


def _walk(value: object, name: str) -> Iterator[tuple[str, nn.Parameter]]:
    if isinstance(value, nn.Parameter):
        yield name, value
    elif isinstance(value, nn.Module):
        yield from value.named_parameters(name)
    elif isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _walk(item, f"{name}.{key}" if name else str(key))
