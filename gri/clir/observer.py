"""What a study notes of one translated query, given the topic that it stands for."""

from dataclasses import dataclass
from itertools import islice, product

from gri.clir.forecast.back_translation import BackTranslator
from gri.clir.forecast.predictors import most_doubtful, predictors, query_words
from gri.clir.kishida.effects import EffectScorer
from gri.clir.kishida.quality import Scorer, list_terms
from gri.clir.search.searcher import Search, Searcher
from gri.clir.search.translation import QueryTranslator, Word

_MOST_READINGS = 1000  # of one listed term, whose words' candidates multiply


@dataclass(frozen=True)
class Observer:
    searcher: Searcher
    scorer: Scorer
    is_list: bool  # whether titles are lists of terms, to be paired one to one
    effects: EffectScorer | None = None  # in place of the paper's scores

    def word_scores(
        self, text: str, translator: QueryTranslator | None, reference: str
    ) -> tuple[str, list[dict[str, object]]]:
        """The translated query as text, and a row for each reference word with its score."""
        query, readings = text, [[term] for term in self._terms(text)]
        if translator:
            query, readings = self._translated(text, translator)
        rows = self.scorer.score_topic(self._terms(reference), readings, self.is_list)
        if self.effects and rows:
            translated = self.searcher.search(text, translator).query
            rows = self.effects.rescore(rows, reference, translated)
        return query, rows

    def forecast_columns(
        self, text: str, search: Search, reference: str, back: BackTranslator | None = None
    ) -> dict[str, object]:
        """The predictors, the word that `predict` would name, and which words are wrong."""
        split = self.searcher.index.analyzer.words
        references, words = split(reference), query_words(self.searcher, text, search)
        wrong = {
            word.source: not any(
                self.scorer.score(*pair) for pair in product(references, split(word.best))
            )
            for word in words
        }
        named = most_doubtful(words).source
        return {
            **predictors(self.searcher, text, search, back),
            "doubtful_word": named,
            "doubtful_is_wrong": float(wrong[named]),
            "wrong_words": sum(wrong.values()) / len(wrong),
        }

    def _terms(self, text: str) -> list[str]:
        return list_terms(text) if self.is_list else self.searcher.index.analyzer.words(text)

    def _translated(self, text: str, translator: QueryTranslator) -> tuple[str, list[list[str]]]:
        """The query as text, and the likely readings of each listed term or word."""
        index = self.searcher.index
        terms = [
            [word.likely for word in self._words(term, translator)]
            for term in (list_terms(text) if self.is_list else [text])
        ]
        query = ", ".join(" ".join(map("/".join, term)) for term in terms)
        if self.is_list:
            return query, [list(map(" ".join, islice(product(*t), _MOST_READINGS))) for t in terms]
        return query, [index.analyzer.words(" ".join(likely)) for likely in terms[0]]

    def _words(self, text: str, translator: QueryTranslator) -> list[Word]:
        if self.searcher.ranking.translation == "best":
            return translator.translate(text, self.searcher.index, 1)
        return self.searcher.search(text, translator).words
