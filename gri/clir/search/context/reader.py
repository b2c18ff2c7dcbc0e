"""From a query's text to its weighted terms."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from gri.clir.search.bm25 import BM25, Concept, Query
from gri.clir.search.context.senses import TermCandidates, TermFinder
from gri.clir.search.context.together import support
from gri.clir.search.context.weights import shipped_weights
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import Word
from gri.core.threads import spans

_WORDS_AT_ONCE = 256  # whose cosines with every term are in memory together
_NEGLIGIBLE = 1e-9  # evidence


class ContextReader:
    """The run lists so many `candidates` for a word, and so many of its terms are reported."""

    def __init__(self, translator: RunQueryTranslator, bm25: BM25, candidates: int) -> None:
        self._translator, self._bm25, self._candidates = translator, bm25, candidates
        self.finder = TermFinder(translator, bm25.index)
        self.weights = shipped_weights()
        self.senses: dict[str, TermCandidates] = {}

    def prepare(self, texts: Iterable[str]) -> None:
        """Words are looked up far faster together."""
        words = {word.source: word for text in texts for word in self.words(text)}
        new = [word for source, word in words.items() if source not in self.senses]
        for span in spans(len(new), _WORDS_AT_ONCE):
            for word, senses in zip(new[span], self.finder.find(new[span]), strict=True):
                self.senses[word.source] = senses

    def read(self, text: str) -> tuple[list[Word], Query]:
        self.prepare([text])
        words = self.words(text)
        found = {w.source: s for w in words if len((s := self.senses[w.source]).terms)}
        alone = {each: self.weights.evidence(s.clues) + _NEGLIGIBLE for each, s in found.items()}
        concepts = [self.concept(found[each], evidence) for each, evidence in alone.items()]
        factors = dict(
            zip(found, support(concepts, self._bm25, self.weights.together), strict=True)
        )
        query: dict[Concept, float] = defaultdict(float)
        for place, word in enumerate(words):
            if senses := found.get(word.source):
                evidence = alone[word.source] * factors[word.source]
                concept, weight = self.concept(senses, evidence)
                query[concept] += weight
                words[place] = self._reported(word, senses, evidence)
        return words, dict(query)

    def words(self, text: str) -> list[Word]:
        """A compound is followed by its parts, in case it is none. Phrases come last."""
        index, words = self._bm25.index, []
        for word in self._translator.translate(text, index, self._candidates):
            words.append(word)
            if len(parts := word.source.replace("-", " ").split()) > 1:
                for part in parts:
                    words += self._translator.translate(part, index, self._candidates)
        return words + self._translator.seed_phrases(text)

    def concept(self, senses: TermCandidates, evidence: np.ndarray) -> tuple[Concept, float]:
        """The word's terms, of which the best counts in full; and its weight."""
        shares = evidence * self.weights.of_rarity(senses.clues)
        shares /= shares.max()
        concept = tuple(zip(senses.terms.tolist(), shares.tolist(), strict=True))
        return concept, float(self.weights.of_word(senses.rank))

    def _reported(self, word: Word, senses: TermCandidates, evidence: np.ndarray) -> Word:
        """With its best terms. That a term is the best of them does not make it sure."""
        best = (-evidence).argsort(kind="stable")[: self._candidates].tolist()
        odds = evidence[best] ** (1 / self.weights.flattening)
        shares = (odds / odds.sum()).tolist()
        candidates = [(senses.spellings[n], share) for n, share in zip(best, shares, strict=True)]
        first, stated = candidates[0][0], word.probabilities
        if first != word.best:
            word = word._replace(known=True, confidence=dict(stated).get(first, 0))
        return word._replace(candidates=candidates, stated=stated)
