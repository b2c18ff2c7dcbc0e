"""What a mapping refuses, and what it warns of, before it starts."""

import logging

from torch import Tensor

from gri.core.errors import InputError

log = logging.getLogger(__name__)


def require_same_dimensions(source: int, target: int) -> None:
    if source != target:
        raise InputError(
            f"the source vectors have {source} dimensions and the target vectors {target}; "
            "a mapping needs the same number on both sides"
        )


def require_seeds(seeds: Tensor) -> None:
    if not len(seeds):
        raise InputError(
            "this mapping needs seed pairs that both vocabularies know, and has none; "
            "give a training dictionary, or use mapping=identical or mapping=unsupervised"
        )


def require_counts(**settings: object) -> None:
    for key, value in settings.items():
        if type(value) is not int or value < 1:
            raise InputError(f"mapping.{key}={value}: must be a whole number, 1 or more")


def require_rates(at_most: float | None = None, **settings: object) -> None:
    for key, value in settings.items():
        if not isinstance(value, int | float) or not 0 < value <= (at_most or value):
            limit = f" and at most {at_most}" if at_most else ""
            raise InputError(f"mapping.{key}={value}: must be a number above 0{limit}")


def distinct_seeds(seeds: Tensor) -> int:
    """How many directions the seeds can fix: the distinct words of the side that has fewer."""
    return min(len(side.unique()) for side in seeds.T)


def warn_of_few_seeds(seeds: Tensor, dimensions: int) -> None:
    if (count := distinct_seeds(seeds)) < dimensions:
        log.warning(
            f"{count} distinct seed words cannot fix a map of {dimensions} dimensions, so it will "
            "be rough; add seeds, or try mapping=semi_supervised"
        )
