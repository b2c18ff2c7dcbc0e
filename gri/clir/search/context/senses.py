"""All the terms that one query word may stand for, whatever the rest of the query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gri.clir.search.context import weights
from gri.clir.search.context.names import Match, NameFinder
from gri.clir.search.context.related import Neighbor, RelatedTerms
from gri.clir.search.index import Index
from gri.clir.search.lexicons.runs import RunQueryTranslator
from gri.clir.search.translation import Word

MEANT_BY = 10  # a word's first translations, whose vectors say what it means
_SHORTEST_LENGTH = 1e-9  # of a vector, below which it is taken for 0


@dataclass(frozen=True)
class Senses:
    terms: np.ndarray
    evidence: np.ndarray  # for each term
    spellings: list[str]  # of each term, as a word
    rank: int | None  # of the query word in the run's vocabulary


class SenseFinder:
    """It gathers a run's translations, the word as it is, its respellings, and related terms."""

    def __init__(self, translator: RunQueryTranslator, index: Index) -> None:
        self._index, self._knowledge = index, translator.knowledge
        self._space, self._stems = self._knowledge.space, list(index.terms)
        self._rejected = defaultdict(set)
        normalize = self._space.source.vocabulary.normalizer
        self._settled = {normalize(source) for source, _ in translator.verdicts.accepted}
        for source, target in translator.verdicts.rejected:
            # Of a rejected phrase, only the whole was judged, and any of its words may be right.
            if len(self._index.analyzer.terms(target)) == 1:
                self._rejected[normalize(source)].update(self._terms_of(target))

        targets = self._space.target.vocabulary
        spelt = index.analyzer.normalizer.each(targets.words)
        terms = [index.terms.get(index.analyzer.stem(word)) for word in spelt]
        held = [(row, term) for row, term in enumerate(terms) if term is not None]
        self._commonest = {term: row for row, term in reversed(held)}
        rows = np.array(list(self._commonest.values()), dtype=int)
        vectors, hubness = self._space.target.at(rows), self._space.hubness_array[rows]
        self._related = RelatedTerms(np.array(list(self._commonest)), vectors, hubness)

        meanings = self._knowledge.meanings
        self._names = NameFinder(
            index,
            {spelt[row]: term for row, term in held},
            self._knowledge.orthographies.target_spellings,
            self._knowledge.transliterator,
            meanings and meanings.source.morphology,
        )

    def find(self, words: Sequence[Word]) -> list[Senses]:
        sources = self._space.source.vocabulary.normalizer.each([word.source for word in words])
        own, _ = self._space.look_up(sources)
        meanings = (own + np.array([self._meaning(word) for word in words])) / 2
        found = zip(words, self._names.find(sources), self._related.find(meanings), strict=True)
        return [self._senses(*each) for each in found]

    def _senses(self, word: Word, names: list[Match], neighbors: list[Neighbor]) -> Senses:
        source, meanings = self._space.source.vocabulary, self._knowledge.meanings
        rank, own = source.find(word.source), self._terms_of(word.source)
        if word.source.isdigit():  # vectors cannot tell one number from the next
            return Senses(np.array(own), np.ones(len(own)), [word.source] * len(own), None)
        capitals = meanings.source.usage.capitals[rank] if meanings and rank is not None else 0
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

        # `camels` may be rejected and `camel` accepted or a seed, and the two are one term.
        vouched = (self._terms_of(to) for to, chance in _probabilities(word) if chance >= 1)
        rejected = self._rejected.get(source.normalizer(word.source), set()).difference(*vouched)
        terms = [term for term, weight in evidence.items() if weight and term not in rejected]
        return Senses(
            np.array(terms),
            np.array([evidence[term] for term in terms]),
            [spellings.get(term) or self._spelling(term) for term in terms],
            rank,
        )

    def _translated(self, word: Word) -> tuple[dict[int, float], dict[int, str]]:
        """What the run says for each term, with the likeliest translation that has it."""
        translations = _probabilities(word)
        seeds = sum(probability >= 1 for _, probability in translations)
        # An editor has seen the guesses, and has chosen.
        is_settled = self._space.source.vocabulary.normalizer(word.source) in self._settled
        if is_settled and seeds:
            translations = [each for each in translations if each[1] >= 1]
        guessed, evidence = defaultdict[int, float](float), defaultdict[int, float](float)
        spellings: dict[int, str] = {}
        for translation, probability in translations:
            terms = self._terms_of(translation)
            terms.sort(key=self._index.document_frequency.item)
            for term in terms if probability >= 1 else terms[:1]:  # a guess, by its rarest word
                spellings.setdefault(term, translation)
                if probability >= 1:
                    evidence[term] = 1 if is_settled else weights.SEED / seeds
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
        total = np.zeros(target.array.shape[1], dtype=np.float32)
        for translation, probability in _probabilities(word)[:MEANT_BY]:
            if (row := target.vocabulary.find(translation)) is not None:
                total += probability * target.array[row]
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
