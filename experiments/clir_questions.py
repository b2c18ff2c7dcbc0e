"""Search through runs, beside the same topics in English."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.clir_topics import Collections, Half, Task
from experiments.script import run_script
from gri.clir.search.analysis import Analyzer
from gri.clir.search.bm25 import Query
from gri.clir.search.context.reader import ContextReader
from gri.clir.search.context.senses import TermCandidates
from gri.clir.search.context.weights import Clues
from gri.clir.search.index import Index
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator, Word
from gri.commands.command import Command
from gri.core.files import read_lines

DISTRACTORS, SENTENCES = 100_000, 5  # passages, and the lines in each


class Questions(Collections):
    """usage: python -m experiments.clir_questions data=FOLDER runs=FOLDER

    Print MAP for each collection and language, and its share of the English topics' MAP.
    """

    half: Half = "test"
    """of the topics; the weights were fitted to the tuning half"""
    feedback: bool = False
    """a row with RM3 too"""
    distractors: Path | None = None
    """an English corpus, from which 100,000 more passages are cut for two more rows"""


class RelatedSearcher(Searcher):
    """English on English, with the related terms and the weights that a translated query gets."""

    def __init__(self, index: Index, task: Task) -> None:
        super().__init__(index, RankingOptions(translation="context"))
        forward = task.translator if task.lang != "en" else type(task.translator)(task.run)
        self._english, reader = forward.space.target, self.reader(forward)
        assert reader
        self._reader: ContextReader = reader

    def _interpreted(
        self, text: str, translator: QueryTranslator | None
    ) -> tuple[list[Word], Query]:
        query = {}
        for word in self.index.analyzer.words(text):
            if len((senses := self._senses(word)).terms):
                evidence = self._reader.weights.evidence(senses.clues)
                concept, weight = self._reader.concept(senses, evidence)
                query[concept] = weight
        return [], query

    def _senses(self, word: str) -> TermCandidates:
        numbers, row = self.index.terms, self._english.vocabulary.find(word)
        clues = {numbers[t]: {"accepted": 1.0} for t in self.index.terms_of(word) if t in numbers}
        if row is not None:
            (neighbors,) = self._reader.finder.related.find(self._english.at(np.array([row])))
            for term, cosine, hubness in neighbors:
                clues.setdefault(term, {}).update(cosine=cosine, hubness=hubness)
        terms = np.array(list(clues), dtype=int)
        columns = {
            n: np.array([each.get(n, 0.0) for each in clues.values()]) for n in Clues._fields
        }
        columns["document_share"] += self.index.document_frequency[terms] / len(self.index)
        columns["letters"] += len(word)
        return TermCandidates(terms, Clues(**columns), [], np.inf if row is None else row)


def measure(options: Questions, task: Task) -> dict[str, float]:
    topics, english = (task.topics(options.half, lang) for lang in (task.lang, "en"))

    def translated(index: Index, **ranking: Any) -> float:
        return task.map(Searcher(index, RankingOptions(**ranking)), topics, task.translator)

    def monolingual(index: Index) -> tuple[float, float]:
        searchers = Searcher(index), RelatedSearcher(index, task)
        plain, related = (task.map(each, english, None) for each in searchers)
        return plain, related

    in_english = monolingual(Index.build(task.documents("en"), Analyzer()))
    maps = dict(zip(["English", "English with related terms"], in_english, strict=True))
    maps |= {way: translated(task.index, translation=way) for way in ("weighted", "context")}
    maps["context, as a share of the better English"] = maps["context"] / max(in_english)
    if options.feedback:
        maps["context with RM3"] = translated(task.index, translation="context", feedback="rm3")
    if options.distractors and task.documents_lang == "en":
        lines = (line for _, line in read_lines(options.distractors))
        passages = [(f"more-{n}", " ".join(islice(lines, SENTENCES))) for n in range(DISTRACTORS)]
        index = task.index_of(task.documents() + passages)
        maps["among distractors, the better English"] = max(monolingual(index))
        maps["among distractors, context"] = translated(index, translation="context")
    return maps


def main(options: Questions) -> None:
    table = pd.DataFrame({str(task): measure(options, task) for task in options.tasks()})
    print(table.to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    run_script(Command("clir_questions", Questions, main))
