"""The meanings of both languages' phrases, in the space where words are searched by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gri.core.threads import in_threads, spans
from gri.data.embeddings import LONGEST_SEQUENCE, Embeddings
from gri.geometry.normalize import unit
from gri.induction.meaning.company import profiles
from gri.induction.meaning.language import Families, company_of
from gri.induction.meaning.meanings import Meanings
from gri.induction.phrases.side import Side
from gri.induction.phrases.vectors import ContextMap

BLOCK = 8192  # phrases whose vectors are held in single precision at once
STEPS = 400  # in a unit vector's length; few of its components pass the 127 that fit a byte
HALF_COUNT = 10  # occurrences, at which a phrase's company is half to be believed
COMPANY_SCALE = 5  # which makes the cosines of company about as large as those of vectors


@dataclass(frozen=True)
class Sense:
    """How like a source phrase the searched target words are, and the target's fixed phrases."""

    certainty: float  # from 0 to 1, as the phrase occurs more often
    word_cosines: np.ndarray  # with the vector that its company gives it
    company: np.ndarray  # how far each word shares its company
    word_scores: np.ndarray  # from both of those and from its words' vectors, less hubness
    phrase_cosines: np.ndarray
    nearness: np.ndarray  # of the phrases: that cosine, plus the one with its words' vectors


@dataclass(frozen=True)
class PhraseVectors:
    source_map: ContextMap
    targets: np.ndarray  # of the target's fixed phrases, in `STEPS`

    @classmethod
    def of(
        cls, meanings: Meanings, sides: tuple[Side, Side], trained: tuple[Embeddings, Embeddings]
    ) -> Self:
        (source, target), words = sides, np.asarray(meanings.bridge.vectors)
        target_map = ContextMap.fit(trained[1], target.shares, words)
        places = np.arange(len(target.collocations.fixed))

        def of_block(block: slice) -> np.ndarray:
            company = company_of(target.collocations.usage, places[block], len(target.shares))
            steps = np.rint(STEPS * target_map.vectors(company, target.shares, words))
            return steps.clip(-127, 127).astype(np.int8)

        targets = np.vstack(in_threads(of_block, spans(max(len(places), 1), BLOCK)))
        return cls(ContextMap.fit(trained[0], source.shares, meanings.source.vectors), targets)

    def cosines_at(self, places: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Of each of `vectors` (n, d) with its own line of target phrases (n, k)."""
        steps = np.asarray(self.targets).take(places, axis=0).astype(np.float32)
        return (steps @ vectors[:, :, None])[..., 0] / STEPS

    def senses(
        self, phrases: Sequence[Sequence[str]], source: Side, meanings: Meanings
    ) -> list[Sense | None]:
        """From each phrase's words. There is none unless some form of it is a fixed phrase."""
        found = {
            at: seen
            for at, words in enumerate(phrases)
            if (seen := _Seen.of(words, source, meanings))
        }
        if not found:
            return [None] * len(phrases)
        vectors, company = self._from_company([s.forms for s in found.values()], source, meanings)
        both = vectors + np.stack([seen.of_words for seen in found.values()])
        targets = np.asarray(meanings.bridge.vectors)
        scores = unit(both) @ targets.T + meanings.settings.company_weight * company
        tables = (
            [seen.count / (seen.count + HALF_COUNT) for seen in found.values()],
            vectors @ targets.T,
            COMPANY_SCALE * company,
            scores - meanings.penalty / 2,
            *np.split(self._cosines(np.vstack([vectors, both])), 2),
        )
        senses = {at: Sense(*lines) for at, *lines in zip(found, *tables, strict=True)}
        return [senses.get(at) for at in range(len(phrases))]

    def _from_company(
        self, forms: Sequence[Families], source: Side, meanings: Meanings
    ) -> tuple[np.ndarray, np.ndarray]:
        """Their mapped vectors, and how far each searched target word shares their company."""
        language, bridge, settings = meanings.source, meanings.bridge, meanings.settings
        usage, shape = source.collocations.usage, (len(forms), max(len(f.rows) for f in forms))
        families = Families(np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.float32))
        for rows, weights, own in zip(families.rows, families.weights, forms, strict=True):
            rows[: len(own.rows)], weights[: len(own.rows)] = own.rows, own.weights
        summing, places = families.summing(1)
        company = summing @ company_of(usage, places, len(source.shares))
        vectors = self.source_map.vectors(company, source.shares, language.vectors)

        as_words, classes = replace(language, usage=usage), bridge.classes.matrix
        profile = profiles(as_words, families, classes, settings.query_classes, settings)
        profile.data *= np.sqrt(bridge.reliabilities[profile.indices])
        shared = np.zeros((len(forms), len(bridge.vectors)), dtype=np.float32)
        meanings.targets.postings.add_products(profile, shared)
        return unit(vectors @ bridge.projection), shared

    def _cosines(self, vectors: np.ndarray) -> np.ndarray:
        blocks = (self.targets[at] for at in spans(max(len(self.targets), 1), BLOCK))
        return np.hstack([vectors @ block.astype(np.float32).T for block in blocks]) / STEPS


@dataclass(frozen=True)
class _Seen:
    """A phrase as the source corpus has it."""

    forms: Families  # places of the fixed phrases that have a form of each of its words in turn
    count: float  # of them all
    of_words: np.ndarray  # the mean of its words' mapped vectors

    @classmethod
    def of(cls, words: Sequence[str], source: Side, meanings: Meanings) -> Self | None:
        if not 1 < len(words) <= LONGEST_SEQUENCE:
            return None
        language, settings, collocations = meanings.source, meanings.settings, source.collocations
        rows = source.rows_of(words)
        families = language.families(source.vocabulary.normalizer.each(words), rows, settings)
        nodes, weights = families.rows[0], families.weights[0]
        for forms, more in zip(families.rows[1:], families.weights[1:], strict=True):
            nodes = collocations.sequences.extended(nodes[:, None], forms)
            weights = weights[:, None] * more * (nodes >= 0)
            nodes, weights = nodes[weights > 0], weights[weights > 0]
        places = collocations.places(nodes)
        if not (is_fixed := places >= 0).any():
            return None
        own = unit(language.pooled_vectors(families, settings) @ meanings.bridge.projection)
        count = float(collocations.sequences.counts[nodes[is_fixed]].sum())
        return cls(
            Families(places[is_fixed], weights[is_fixed]), count, unit(source.content[rows] @ own)
        )
