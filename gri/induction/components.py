"""Candidate sources and feature groups: their protocols, and how a run asks and stores them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import ValidationError

from gri.core.arrays import MANIFEST, open_folder, save_folder
from gri.core.errors import InputError
from gri.core.options import Hyperparameters
from gri.data.vocabulary import Vocabulary
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.retrieval import import_plugins, not_loaded
from gri.induction.shortlist import Shortlist

FORMAT_VERSION = 3

Learnt = Mapping[str, Any]  # arrays, and anything that JSON can hold
Proposals = np.ndarray | Sequence[Sequence[str]]
Features = dict[str, np.ndarray]


class Component(Hyperparameters, ABC):
    """Its fields are its settings: they are keys of the config, and are stored with the run.

    Several threads may ask it for candidates or features at once, each for its own words.
    """

    def fit(self, model: BilingualModel) -> Learnt:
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
    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        """Finite numbers in the shape of `shortlist.candidates`, of `shortlist.rows`, or (n, 1).

        In the second shape, a candidate from outside the vocabulary gets 0.
        """


@dataclass(frozen=True)
class Components:
    """Asks each source for candidates, and each group for their features."""

    sources: Mapping[str, tuple[CandidateSource, Learnt]]
    groups: Mapping[str, tuple[FeatureGroup, Learnt]]
    width: int  # the most candidates from the vocabulary

    @classmethod
    def fit(
        cls,
        model: BilingualModel,
        sources: Mapping[str, CandidateSource],
        groups: Mapping[str, FeatureGroup],
        width: int,
    ) -> Self:
        in_order = sorted(sources.items(), key=lambda named: named[1].expands)
        return cls(
            {name: (source, source.fit(model)) for name, source in in_order},
            {name: (group, group.fit(model)) for name, group in groups.items()},
            width,
        )

    def shortlist(self, queries: Queries) -> Shortlist:
        words, source, target = queries.words, queries.model.source, queries.model.target
        unlisted: list[dict[str, None]] = [{} for _ in words]
        for name, (component, learnt) in self.sources.items():
            proposals = component.propose(queries, learnt)
            if len(proposals) != len(words) or isinstance(proposals[0], str):
                raise InputError(f"retrieval.candidates.{name} must give a list for each word")
            queries.proposed[name] = _rows(proposals, target.vocabulary, unlisted)
        padding = np.full((len(words), self.width), -1)
        rows = _distinct(np.hstack([*queries.proposed.values(), padding]))[:, : self.width]
        outside = _rectangle([list(each) for each in unlisted], "", object)
        readable = queries.has_forms[:, 0] | [
            *map(source.spellings.could_be_word, queries.normalized)
        ]
        present = np.hstack([rows >= 0, outside != ""]) & readable[:, None]
        candidates = np.hstack([target.vocabulary.array[rows.clip(0)], outside])
        return Shortlist(queries, candidates, present, rows.clip(0))

    def features(self, shortlist: Shortlist) -> dict[str, np.ndarray]:
        """Each feature, named group/feature, with a value for each candidate that is present."""
        columns, present = {}, shortlist.present
        places, counts = np.flatnonzero(present), present.sum(axis=1)
        for group_name, (group, learnt) in self.groups.items():
            for name, given in group.compute(shortlist, learnt).items():
                values = np.asarray(given, dtype=np.float32)
                if values.shape == shortlist.rows.shape:
                    values = shortlist.padded(values)
                if values.shape not in (present.shape, (len(present), 1)):
                    cause = f"has the shape {values.shape}, and the candidates {present.shape}"
                    raise InputError(f"retrieval.features.{group_name}: '{name}' {cause}")
                is_of_word = values.shape != present.shape
                column = values.repeat(counts) if is_of_word else values.take(places)
                if not np.isfinite(column).all():
                    raise InputError(f"retrieval.features.{group_name}: '{name}' is not finite")
                columns[f"{group_name}/{name}"] = column
        if not columns:
            raise InputError("retrieval.features: these groups give no feature")
        return columns

    def save(self, folder: Path) -> None:
        described = {}
        for key, fitted in ("candidates", self.sources), ("features", self.groups):
            described[key] = {
                name: describe(component) | {"learnt": list(learnt)}
                for name, (component, learnt) in fitted.items()
            }
            for name, (_, learnt) in fitted.items():
                if learnt:
                    save_folder(folder / key / name, FORMAT_VERSION, **learnt)
        save_folder(folder, FORMAT_VERSION, width=self.width, **described)

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored, path = open_folder(folder, FORMAT_VERSION), folder / MANIFEST

        def opened(key: str, protocol: Any) -> Iterator[tuple[str, tuple[Any, Learnt]]]:
            for name, description in stored[key].items():
                component, names = (
                    from_description(description, protocol, path),
                    description["learnt"],
                )
                parts = open_folder(folder / key / name, FORMAT_VERSION) if names else {}
                yield name, (component, {each: parts[each] for each in names})

        try:
            sources, groups = (
                opened("candidates", CandidateSource),
                opened("features", FeatureGroup),
            )
            return cls(dict(sources), dict(groups), stored["width"])
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{error.title} does not take this setting: {fault['loc']}: {fault['msg']}"
            raise InputError(cause, path) from None
        except (AttributeError, KeyError, TypeError):
            raise InputError("the file is damaged", path) from None


def _rows(
    proposals: Proposals, vocabulary: Vocabulary, unlisted: list[dict[str, None]]
) -> np.ndarray:
    """The strings that have no row are added to `unlisted`."""
    if isinstance(proposals, np.ndarray) and proposals.dtype.kind == "i":
        return proposals
    lines: list[list[int]] = [[] for _ in unlisted]
    for strings, rows, outside in zip(proposals, lines, unlisted, strict=True):
        for string in filter(None, strings):
            if (row := vocabulary.find(string)) is None:
                outside[string] = None
            else:
                rows.append(row)
    return _rectangle(lines, -1, np.int64)


def _rectangle(lines: Sequence[Sequence[object]], filler: object, dtype: type) -> np.ndarray:
    width = max(map(len, lines))
    return np.array([[*line, *[filler] * (width - len(line))] for line in lines], dtype=dtype)


def _distinct(rows: np.ndarray) -> np.ndarray:
    """Each line's distinct rows in their order, and then -1.

    >>> _distinct(np.array([[7, -1, 3, 7, 5]]))
    array([[ 7,  3,  5, -1, -1]])
    """
    order = rows.argsort(axis=1, kind="stable")
    ascending = np.take_along_axis(rows, order, axis=1)
    ascending[:, 1:][ascending[:, 1:] == ascending[:, :-1]] = -1
    np.put_along_axis(rows := np.empty_like(rows), order, ascending, axis=1)
    return np.take_along_axis(rows, (rows < 0).argsort(axis=1, kind="stable"), axis=1)


Kind = TypeVar("Kind", bound=Component)


def class_name(component: Component) -> str:
    return f"{type(component).__module__}.{type(component).__qualname__}"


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
