"""One search from end to end: translate, rank, feed back, rank again."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gri.clir.collections.ids import some
from gri.clir.collections.trec import TrecRun
from gri.clir.search.bm25 import BM25, Concept, Hits, Query, plain
from gri.clir.search.context.reader import ContextReader
from gri.clir.search.dense.fusion import Fusion
from gri.clir.search.feedback import expand, relevance_model
from gri.clir.search.index import Index
from gri.clir.search.options import RankingOptions
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.translation import QueryTranslator, Word
from gri.core.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    words: list[Word]  # empty without a translator
    query: Query  # before feedback
    hits: Hits


class Searcher:
    def __init__(self, index: Index, ranking: RankingOptions | None = None) -> None:
        self.index, self.ranking = index, ranking or RankingOptions()
        self.bm25 = BM25(index, self.ranking.k1, self.ranking.b, self.ranking.idf)
        self._readers: dict[QueryTranslator, ContextReader] = {}

    def search(self, text: str, translator: QueryTranslator | None = None) -> Search:
        words, query = self._interpreted(text, translator)
        return Search(words, query, self.bm25.search(self._final(query), self.ranking.depth))

    def expanded(self, query: Query) -> Query:
        ranking = self.ranking
        top = self.bm25.search(query, ranking.feedback_documents)
        if not len(top.documents):
            return query
        if ranking.feedback == "rm3":
            size, weight = ranking.feedback_terms, ranking.feedback_weight
            return relevance_model(query, top, self.index, size, weight)
        return expand(query, top.documents, self.index, ranking.feedback_terms)

    def search_all(
        self,
        topics: Mapping[str, str],
        translator: QueryTranslator | None = None,
        fusion: Fusion | None = None,
    ) -> dict[str, Search]:
        if translator:
            translator.prepare(topics.values(), self.index, self.ranking.candidates)
            if reader := self.reader(translator):
                reader.prepare(topics.values())
        texts, depth = list(topics.values()), self.ranking.depth
        queries = [self._interpreted(text, translator) for text in texts]
        finals = [self._final(query) for _, query in queries]
        if fusion:
            hits = fusion.search_all(texts, map(self.bm25.scores, finals), depth)
        else:
            hits = self.bm25.search_all(finals, depth)
        searches = {
            topic: Search(*query, found)
            for topic, query, found in zip(topics, queries, hits, strict=True)
        }
        words = [word for search in searches.values() for word in search.words]
        if translator and words:
            translator.check(words, self.index)
            known = sum(word.known for word in words)
            log.info("%d of %d query words translated; the rest pass through", known, len(words))
        if empty := [topic for topic, search in searches.items() if not len(search.hits.scores)]:
            log.warning("Topics with no known term or no hits, which will score 0: %s", some(empty))
        return searches

    def run(self, searches: Mapping[str, Search]) -> TrecRun:
        return {topic: self.named(search.hits) for topic, search in searches.items()}

    def named(self, hits: Hits) -> dict[str, float]:
        names = map(self.index.documents.__getitem__, hits.documents.tolist())
        return dict(zip(names, hits.scores.tolist(), strict=True))

    def _interpreted(
        self, text: str, translator: QueryTranslator | None
    ) -> tuple[list[Word], Query]:
        if not translator:
            return [], self._plain_query(text)
        if reader := self.reader(translator):
            return reader.read(text)
        words = translator.translate(text, self.index, self.ranking.candidates)
        return words, self._translated_query(words)

    def reader(self, translator: QueryTranslator) -> ContextReader | None:
        """One if `translation=context` is asked for, or is possible under `auto`."""
        kind = self.ranking.translation
        if kind not in ("context", "auto"):
            return None
        is_of_words = self.index.analyzer.tokens == "words"
        if isinstance(translator, RunQueryTranslator) and is_of_words and translator.model:
            if translator not in self._readers:
                reader = ContextReader(translator, self.bm25, self.ranking.candidates)
                self._readers[translator] = reader
            return self._readers[translator]
        if kind == "context":
            needs = "the folder of a `best` run as lexicon=, and tokens=words"
            raise InputError(f"translation=context needs {needs}")
        return None

    def _final(self, query: Query) -> Query:
        return self.expanded(query) if self.ranking.feedback else query

    def _plain_query(self, text: str) -> Query:
        """If the index has none of its bigrams, a query's words may be one character each."""
        analyzer, numbers = self.index.analyzer, self.index.terms
        terms = [term for term in self.index.terms_of(text) if term in numbers]
        terms = terms or [term for term in analyzer.characters(text) if term in numbers]
        return {plain(numbers[term]): float(count) for term, count in Counter(terms).items()}

    def _translated_query(self, words: list[Word]) -> Query:
        query: dict[Concept, float] = defaultdict(float)
        for word in words:
            is_weighted = self.ranking.translation != "best"
            for concept in self._concepts(word.candidates if is_weighted else [(word.best, 1.0)]):
                query[concept] += 1
        return dict(query)

    def _concepts(self, candidates: Iterable[tuple[str, float]]) -> list[Concept]:
        """A candidate may be several terms: the n-th terms of all of them form the n-th concept."""
        slots: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for target, probability in candidates:
            for slot, term in enumerate(self.index.terms_of(target)):
                if term in self.index.terms:
                    slots[slot][self.index.terms[term]] += probability
        return [tuple(slot.items()) for slot in slots.values()]
