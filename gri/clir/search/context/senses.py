"""All the terms that one query word may stand for, whatever the rest of the query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gri.clir.search.context import weights
from gri.clir.search.context.names import Match, NameFinder
from gri.clir.search.context.related import Neighbor, RelatedTerms
from gri.clir.search.index import Index
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import Word
from gri.lexicon.lexicon import Origin

MEANT_BY = 10  # a word's first translations, whose vectors say what it means
_SHORTEST_LENGTH = 1e-9  # of a vector, below which it is taken for 0


@dataclass(frozen=True)
class TermCandidates:
    terms: np.ndarray
    evidence: np.ndarray  # for each term
    spellings: list[str]  # of each term, as a word
    rank: int | None  # of the query word in the run's vocabulary


class TermFinder:
    """It gathers a run's translations, the word as it is, its respellings, and related terms."""

    def __init__(self, translator: RunQueryTranslator, index: Index) -> None:
        assert translator.model
        self._index, self._lexicon = index, translator.lexicon
        self._space, self._stems = translator.space, list(index.terms)
        self._capitals = translator.model.source.cooccurrence.capitals
        targets = self._space.target.vocabulary
        spelt = index.analyzer.normalizer.each(targets.words)
        terms = [index.terms.get(index.analyzer.stem(word)) for word in spelt]
        held = [(row, term) for row, term in enumerate(terms) if term is not None]
        self._commonest = {term: row for row, term in reversed(held)}
        rows = np.array(list(self._commonest.values()), dtype=int)
        vectors, hubness = self._space.target.at(rows), self._space.hubness[rows]
        self._related = RelatedTerms(np.array(list(self._commonest)), vectors, hubness)

        self._names = NameFinder(index, {spelt[row]: term for row, term in held}, translator.model)

    def find(self, words: Sequence[Word]) -> list[TermCandidates]:
        sources = self._space.source.vocabulary.normalizer.each([word.source for word in words])
        own, _ = self._space.look_up(sources)
        meanings = (own + np.array([self._meaning(word) for word in words])) / 2
        found = zip(words, self._names.find(sources), self._related.find(meanings), strict=True)
        return [self._senses(*each) for each in found]

    def _senses(self, word: Word, names: list[Match], neighbors: list[Neighbor]) -> TermCandidates:
        source = self._space.source.vocabulary
        rank, own = source.find(word.source), self._terms_of(word.source)
        if word.source.isdigit():  # vectors cannot tell one number from the next
            return TermCandidates(np.array(own), np.ones(len(own)), [word.source] * len(own), None)
        capitals = 0 if rank is None else self._capitals[rank]
        traits = weights.Traits(len(word.source), float(capitals), word.confidence * word.known)

        evidence, spellings = self._translated(word)
        if len(self._index.analyzer.terms(word.source)) == 1:
            for term in own:
                evidence[term] += weights.of_unchanged(traits)
                spellings[term] = word.source
        for term, weight in self._respelt(traits, names).items():
            evidence[term] += weight
        for neighbor in neighbors:
            evidence[neighbor.term] += weights.of_neighbor(neighbor)

        rejected = self._rejected_terms(word.source)
        terms = [term for term, weight in evidence.items() if weight and term not in rejected]
        return TermCandidates(
            np.array(terms),
            np.array([evidence[term] for term in terms]),
            [spellings.get(term) or self._spelling(term) for term in terms],
            rank,
        )

    def _rejected_terms(self, word: str) -> set[int]:
        """`camels` may be rejected and `camel` accepted or a seed, and the two are one term."""
        rejected = {
            term
            for pair in self._lexicon.pairs_of(word).values()
            # Of a rejected phrase, only the whole was judged, and any of its words may be right.
            if pair.origin is Origin.REJECTED
            and len(self._index.analyzer.terms(pair.translation)) == 1
            for term in self._terms_of(pair.translation)
        }
        return rejected.difference(*map(self._terms_of, self._lexicon.translations(word)))

    def _translated(self, word: Word) -> tuple[dict[int, float], dict[int, str]]:
        """What the run says for each term, with the likeliest translation that has it."""
        origins = {pair.origin for pair in self._lexicon.pairs_of(word.source).values()}
        translations = _probabilities(word)
        vouched = {to for to, _ in translations if self._lexicon.origin(word.source, to)}
        is_settled = Origin.ACCEPTED in origins  # an editor has seen the guesses, and has chosen
        if is_settled and vouched:
            translations = [each for each in translations if each[0] in vouched]
        guessed, evidence = defaultdict[int, float](float), defaultdict[int, float](float)
        spellings: dict[int, str] = {}
        for translation, probability in translations:
            terms = self._terms_of(translation)
            terms.sort(key=self._index.document_frequency.item)
            for term in (
                terms if translation in vouched else terms[:1]
            ):  # a guess, by its rarest word
                spellings.setdefault(term, translation)
                if translation in vouched:
                    evidence[term] = 1 if is_settled else weights.SEED / len(vouched)
                else:
                    guessed[term] += probability
        for term, probability in guessed.items():
            evidence[term] += probability**weights.FLATTENING
        return evidence, spellings

    def _respelt(self, traits: weights.Traits, names: list[Match]) -> dict[int, float]:
        """The weight of each term's best match."""
        best: dict[int, float] = {}
        for match in names:
            share = self._index.document_frequency[match.term] / len(self._index)
            best[match.term] = max(best.get(match.term, 0), weights.of_name(traits, match, share))
        return best

    def _meaning(self, word: Word) -> np.ndarray:
        """The mean of its translations' vectors, of unit length."""
        target = self._space.target
        total = np.zeros_like(target.at(np.zeros(1, dtype=int))[0])
        for translation, probability in _probabilities(word)[:MEANT_BY]:
            if (row := target.vocabulary.find(translation)) is not None:
                total += probability * target.at(np.array(row))
        return total / max(np.linalg.norm(total), _SHORTEST_LENGTH)

    def _terms_of(self, text: str) -> list[int]:
        numbers = self._index.terms
        return [numbers[term] for term in self._index.analyzer.terms(text) if term in numbers]

    def _spelling(self, term: int) -> str:
        row = self._commonest.get(term)
        return self._stems[term] if row is None else self._space.target.vocabulary[row]


def _probabilities(word: Word) -> list[tuple[str, float]]:
    """Of each translation's being right, where `candidates` has their shares of 1."""
    if not word.known:
        return []
    first = word.candidates[0][1]
    return [(target, word.confidence * (share / first)) for target, share in word.candidates]
