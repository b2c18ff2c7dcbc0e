"""The protocols of candidate sources and feature groups, and how a run records which it used."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from gri.core.errors import InputError
from gri.induction.knowledge.queries import Queries
from gri.induction.knowledge.tables import Knowledge
from gri.induction.retrieval import import_plugins, not_loaded
from gri.induction.tuning import Tuned

if TYPE_CHECKING:
    from gri.induction.shortlist import Shortlist

Learnt = Mapping[str, Any]  # arrays, and anything that JSON can hold
Proposals = np.ndarray | Sequence[Sequence[str]]
Features = dict[str, np.ndarray]

_OURS = "gri.induction.candidates", "gri.induction.features"


class Component(Tuned, ABC):
    """Its fields are its settings: they are keys of the config, and are stored with the run.

    Several threads may ask it for candidates or features at once, each for its own words.
    """

    def fit(self, knowledge: Knowledge) -> Learnt:
        """What it learns or reads in advance. That is stored too, and given back as `learnt`."""
        return {}


class CandidateSource(Component):
    expands: ClassVar[bool] = False  # it reads `queries.proposed`, and so runs after the others

    @abstractmethod
    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        """For each word, the best first: target rows (n, k) padded with -1, or a list of strings.

        A string need not be in the target's vocabulary.
        """


class FeatureGroup(Component):
    @abstractmethod
    def compute(self, shortlist: "Shortlist", learnt: Learnt) -> Features:
        """Finite numbers in the shape of `shortlist.candidates`, of `shortlist.rows`, or (n, 1).

        In the second shape, a candidate from outside the vocabulary gets 0.
        """


Kind = TypeVar("Kind", bound=Component)


def class_name(component: Component) -> str:
    """Ours go by their package, so that their files can be renamed."""
    kind = type(component)
    package = kind.__module__.rpartition(".")[0]
    return f"{package if package in _OURS else kind.__module__}.{kind.__qualname__}"


def loaded_class(name: str) -> Any:
    """What an imported module holds under that name, or None. No code runs to find it."""
    module, _, attribute = name.rpartition(".")
    return getattr(sys.modules.get(module), "__dict__", {}).get(attribute)


def check_storable(component: Component) -> None:
    name = class_name(component)
    if loaded_class(name) is not type(component):
        raise InputError(f"{name} must be at the top of a module, or its run could not be opened")
    try:
        type(component).model_validate(describe(component)["settings"])
    except ValueError:
        raise InputError(f"the settings of {name} must be such as JSON can hold") from None


def describe(component: Component) -> dict[str, Any]:
    return {"class": class_name(component), "settings": component.model_dump(mode="json")}


def from_description(description: Mapping[str, Any], protocol: type[Kind], path: Path) -> Kind:
    """`path` may come from a stranger: it can choose only among loaded subclasses of `protocol`."""
    name = str(description["class"])
    if loaded_class(name) is None:
        import_plugins()
    kind = loaded_class(name)
    if not (isinstance(kind, type) and issubclass(kind, protocol)):
        raise not_loaded(f"the {protocol.__name__} {name}", path)
    return kind.model_validate(description["settings"])
