"""All the terms that one query word may stand for, whatever the rest of the query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gri.clir.search.context.names import Match, NameFinder
from gri.clir.search.context.related import Neighbor, RelatedTerms
from gri.clir.search.context.weights import Clues
from gri.clir.search.index import Index
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import Word
from gri.geometry.sparse import heaviest
from gri.lexicon.lexicon import Origin

MEANT_BY = 10  # a word's first translations, whose vectors say what it means
_SHORTEST_LENGTH = 1e-9  # of a vector, below which it is taken for 0
LINKED = 15  # terms of a word, the most often linked

_Clued = dict[int, dict[str, float]]  # for each term, its `Clues` by name


@dataclass(frozen=True)
class TermCandidates:
    terms: np.ndarray
    clues: Clues
    spellings: list[str]  # of each term, as a word
    rank: float  # of the query word in the run's vocabulary, or infinity


class TermFinder:
    """It gathers a run's translations and links, the word's spellings, and related terms."""

    def __init__(self, translator: RunQueryTranslator, index: Index) -> None:
        assert translator.model
        self._index, self._lexicon, self._model = index, translator.lexicon, translator.model
        self._space, self._stems = translator.space, list(index.terms)
        self._capitals = translator.model.source.cooccurrence.capitals
        targets = self._space.target.vocabulary
        spelt = index.analyzer.normalizer.each(targets.words)
        terms = [index.terms.get(index.analyzer.stem(word)) for word in spelt]
        held = [(row, term) for row, term in enumerate(terms) if term is not None]
        ends = np.array(held, dtype=np.int32).reshape(-1, 2).T
        shape = len(targets), len(index.terms)
        self._term_of_rows = csr_array((np.ones(len(held), np.float32), (*ends,)), shape)
        self._commonest = {term: row for row, term in reversed(held)}
        rows = np.array(list(self._commonest.values()), dtype=int)
        vectors, hubness = self._space.target.at(rows), self._space.hubness[rows]
        self.related = RelatedTerms(np.array(list(self._commonest)), vectors, hubness)

        self._names = NameFinder(index, {spelt[row]: term for row, term in held}, translator.model)

    def find(self, words: Sequence[Word]) -> list[TermCandidates]:
        sources = self._space.source.vocabulary.normalizer.each([word.source for word in words])
        own, _ = self._space.look_up(sources)
        meanings = (own + np.array([self._meaning(word) for word in words])) / 2
        found = self._names.find(sources), self.related.find(meanings), self._linked(sources)
        return [self._senses(*each) for each in zip(words, *found, strict=True)]

    def _senses(
        self, word: Word, names: list[Match], neighbors: list[Neighbor], linked: _Clued
    ) -> TermCandidates:
        rank, own = self._space.source.vocabulary.find(word.source), self._terms_of(word.source)
        clues, spellings = self._translated(word)
        for term, of_links in linked.items():
            clues[term] |= of_links
        for term in own if len(self._index.analyzer.terms(word.source)) == 1 else ():
            clues[term]["unchanged"], spellings[term] = 1, word.source
        for match in names:
            of_term = clues[match.term]
            of_term["spelling"] = max(of_term.get("spelling", 0), match.log_odds)
        for neighbor in neighbors:
            clues[neighbor.term] |= {"cosine": neighbor.cosine, "hubness": neighbor.hubness}
        if word.source.isdigit():  # vectors cannot tell one number from the next
            clues, rank = {term: {"accepted": 1} for term in own}, None

        rejected = self._rejected_terms(word.source)
        terms = np.array([term for term in clues if term not in rejected], dtype=int)
        columns = {
            name: np.array([clues[term].get(name, 0) for term in terms.tolist()], dtype=float)
            for name in Clues._fields
        }
        columns["document_share"] += self._index.document_frequency[terms] / len(self._index)
        columns["letters"] += len(word.source)
        columns["capitals"] += 0 if rank is None else self._capitals[rank]
        columns["confidence"] += word.confidence * word.known
        spelt = [spellings.get(term) or self._spelling(term) for term in terms.tolist()]
        return TermCandidates(terms, Clues(**columns), spelt, np.inf if rank is None else rank)

    def _linked(self, words: Sequence[str]) -> list[_Clued]:
        """The terms that aligned lines link to any form of each word."""
        source, links = self._model.source, self._model.links
        if not links:
            return [{} for _ in words]
        rows = source.vocabulary.rows(words)
        forms = source.forms(source.lexemes_of(words, rows), rows)
        terms, counts = heaviest(forms @ links.counts @ self._term_of_rows, LINKED)
        forward = counts / (forms @ links.source_counts + 1)[:, None]
        backward = counts / (links.target_counts @ self._term_of_rows + 1)[terms]
        return [
            {t: {"linked": f, "linked_back": b} for t, f, b in zip(*line, strict=True) if f > 0}
            for line in zip(terms.tolist(), forward.tolist(), backward.tolist(), strict=True)
        ]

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

    def _translated(self, word: Word) -> tuple[_Clued, dict[int, str]]:
        """What the run says for each term, with the likeliest translation that has it."""
        origins = {pair.origin for pair in self._lexicon.pairs_of(word.source).values()}
        translations = word.probabilities
        vouched = {to for to, _ in translations if self._lexicon.origin(word.source, to)}
        is_settled = Origin.ACCEPTED in origins  # an editor has seen the guesses, and has chosen
        if is_settled and vouched:
            translations = [each for each in translations if each[0] in vouched]
        clues: _Clued = defaultdict(dict)
        spellings: dict[int, str] = {}
        for translation, probability in translations:
            terms = sorted(self._terms_of(translation), key=self._index.document_frequency.item)
            for term in terms if translation in vouched else terms[:1]:  # a guess's rarest word
                spellings.setdefault(term, translation)
                if translation not in vouched:
                    clues[term]["guessed"] = clues[term].get("guessed", 0) + probability
                else:
                    clues[term] |= {"accepted": 1} if is_settled else {"given": 1 / len(vouched)}
        return clues, spellings

    def _meaning(self, word: Word) -> np.ndarray:
        """The mean of its translations' vectors, of unit length."""
        target = self._space.target
        total = np.zeros_like(target.at(np.zeros(1, dtype=int))[0])
        for translation, probability in word.probabilities[:MEANT_BY]:
            if (row := target.vocabulary.find(translation)) is not None:
                total += probability * target.at(np.array(row))
        return total / max(np.linalg.norm(total), _SHORTEST_LENGTH)

    def _terms_of(self, text: str) -> list[int]:
        numbers = self._index.terms
        return [numbers[term] for term in self._index.analyzer.terms(text) if term in numbers]

    def _spelling(self, term: int) -> str:
        row = self._commonest.get(term)
        return self._stems[term] if row is None else self._space.target.vocabulary[row]
