"""From a query's text to its weighted terms."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from gri.clir.search.bm25 import BM25, Concept, Query
from gri.clir.search.context import weights
from gri.clir.search.context.senses import TermCandidates, TermFinder
from gri.clir.search.context.together import support
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import Word
from gri.core.threads import spans

_WORDS_AT_ONCE = 256  # whose cosines with every term are in memory together


class ContextReader:
    """The run lists so many `candidates` for a word, and so many of its terms are reported."""

    def __init__(self, translator: RunQueryTranslator, bm25: BM25, candidates: int) -> None:
        self._translator, self._bm25, self._candidates = translator, bm25, candidates
        self._finder = TermFinder(translator, bm25.index)
        self._senses: dict[str, TermCandidates] = {}

    def prepare(self, texts: Iterable[str]) -> None:
        """Words are looked up far faster together."""
        words = {word.source: word for text in texts for word in self._words(text)}
        new = [word for source, word in words.items() if source not in self._senses]
        for span in spans(len(new), _WORDS_AT_ONCE):
            for word, senses in zip(new[span], self._finder.find(new[span]), strict=True):
                self._senses[word.source] = senses

    def read(self, text: str) -> tuple[list[Word], Query]:
        self.prepare([text])
        words = self._words(text)
        found = {w.source: s for w in words if len((s := self._senses[w.source]).terms)}
        alone = [self._concept(senses, senses.evidence) for senses in found.values()]
        chosen = {
            source: senses.evidence * factors
            for (source, senses), factors in zip(
                found.items(), support(alone, self._bm25), strict=True
            )
        }
        query: dict[Concept, float] = defaultdict(float)
        for place, word in enumerate(words):
            if senses := found.get(word.source):
                concept, weight = self._concept(senses, chosen[word.source])
                query[concept] += weight
                words[place] = self._reported(word, senses, chosen[word.source])
        return words, dict(query)

    def _words(self, text: str) -> list[Word]:
        """A compound is followed by its parts, in case it is none. Phrases come last."""
        index, words = self._bm25.index, []
        for word in self._translator.translate(text, index, self._candidates):
            words.append(word)
            if len(parts := word.source.replace("-", " ").split()) > 1:
                for part in parts:
                    words += self._translator.translate(part, index, self._candidates)
        return words + self._translator.seed_phrases(text)

    def _concept(self, senses: TermCandidates, evidence: np.ndarray) -> tuple[Concept, float]:
        """The word's terms, of which the best counts as far as the word is sure; and its weight."""
        index, sure = self._bm25.index, weights.sureness(senses.evidence)
        shares = evidence * weights.rarity(index.document_frequency[senses.terms] / len(index))
        shares *= sure / shares.max()
        concept = tuple(zip(senses.terms.tolist(), shares.tolist(), strict=True))
        return concept, weights.of_word(senses.rank)

    def _reported(self, word: Word, senses: TermCandidates, evidence: np.ndarray) -> Word:
        """With its best terms, whose evidence is put back on the scale of probabilities."""
        best = (-evidence).argsort(kind="stable")[: self._candidates].tolist()
        odds = evidence[best] ** (1 / weights.FLATTENING)
        shares = (odds / odds.sum()).tolist()
        candidates = [(senses.spellings[n], share) for n, share in zip(best, shares, strict=True)]
        if candidates[0][0] == word.best:
            return word._replace(candidates=candidates)
        return Word(word.source, candidates, True, shares[0] * weights.sureness(senses.evidence))
