"""Fit the weights of `translation=context`, and show what each of its parts is worth."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse import block_diag, csr_array
from scipy.special import logsumexp

from experiments.clir_topics import ONLY_SCORED, Collections, Task
from experiments.script import run_script
from gri.clir.search.context.reader import ContextReader
from gri.clir.search.context.senses import TermCandidates
from gri.clir.search.context.weights import SHIPPED, Clues, Weights
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.commands.command import Command
from gri.core.files import checksum, write_text

MOST_TOPICS = 200  # of a collection
RIVALS = 100  # the best documents by the starting weights, which the relevant ones must beat
RIDGE = 2e-3  # towards the starting weights
GAINS = 0, 0.2, 0.4, 0.8  # of `together`, which the fit leaves out, so that it is chosen by MAP
_OFF = -30.0  # a log weight
ABLATIONS: dict[str, dict[str, float]] = {
    "nothing": {},
    "links": {"linked_bias": _OFF},
    "the word itself": {"unchanged_bias": _OFF},
    "spellings": {"spelling_bias": 10 * _OFF},
    "related terms": {"related_bias": _OFF},
    "rarity": {"rarity": 0},
    "commonness": {"commonness": 0},
    "together": {"together": 0},
}


class Fitting(Collections):
    """usage: python -m experiments.clir_weights data=FOLDER runs=FOLDER

    Only the tuning half of each collection's topics is used, and none of XorQA's.
    """

    out: Path = SHIPPED
    """the file for the weights"""


@dataclass(frozen=True)
class Lesson:
    """One collection's searches as arrays, which score its topics by any weights at once.

    An entry is a term of a query word. A cell is a query word in one of its topic's documents.
    """

    clues: Clues  # of each entry
    word_of: np.ndarray  # of each entry
    ranks: np.ndarray  # of each word
    counts: csr_array  # (cells, entries)
    cells: np.ndarray  # (2, cells): the word, and the document's place in `relevant`
    damping: np.ndarray  # of each cell's document
    relevant: np.ndarray  # (topics, documents)
    present: np.ndarray
    searcher: Searcher

    @classmethod
    def of(cls, task: Task, searcher: Searcher, reader: ContextReader) -> Self:
        topics, index, bm25 = tuning_topics(task), searcher.index, searcher.bm25
        number = {name: n for n, name in enumerate(index.documents)}
        by_term, senses = index.by_document.T.tocsr(), list[TermCandidates]()
        blocks, cells, damping = [], [], []
        relevant, present = np.zeros((2, len(topics), 2 * RIVALS), bool)
        searches = searcher.search_all(topics, task.translator)
        for line, (topic, text) in enumerate(topics.items()):
            right = [number[name] for name in sorted(task.judgments.relevant(topic))][:RIVALS]
            documents = np.union1d(searches[topic].hits.documents[:RIVALS], right).astype(int)
            present[line, : len(documents)] = True
            relevant[line, : len(documents)] = np.isin(documents, right)
            lengths = index.lengths[documents] / index.lengths.mean()
            for each in (reader.senses[word.source] for word in reader.words(text)):
                if len(each.terms):
                    counts = by_term[each.terms][:, documents].T.tocsr()
                    held = np.flatnonzero(np.diff(counts.indptr))
                    blocks.append(counts[held])
                    cells.append([np.full(len(held), len(senses)), line * 2 * RIVALS + held])
                    damping.append(bm25.k1 * (1 - bm25.b + bm25.b * lengths[held]))
                    senses.append(each)
        return cls(
            Clues(*map(np.concatenate, zip(*(each.clues for each in senses), strict=True))),
            np.arange(len(senses)).repeat([len(each.terms) for each in senses]),
            np.array([each.rank for each in senses]),
            csr_array(block_diag(blocks), dtype=float),
            np.hstack(cells),
            np.concatenate(damping),
            relevant,
            present,
            searcher,
        )

    def loss(self, weights: Weights, sharpness: float) -> float:
        """The mean, over topics, of −log of the relevant documents' softmax share."""
        bm25, starts = self.searcher.bm25, np.flatnonzero(np.diff(self.word_of, prepend=-1))
        evidence = weights.evidence(self.clues) + 1e-9
        shares = evidence * weights.of_rarity(self.clues)
        shares /= np.maximum.reduceat(shares, starts)[self.word_of]
        frequencies = np.bincount(self.word_of, shares * self.clues.document_share).clip(max=1)
        of_words = bm25.idf(frequencies * len(bm25.index)) * weights.of_word(self.ranks)
        expected = self.counts @ shares
        parts = of_words[self.cells[0]] * expected * (bm25.k1 + 1) / (expected + self.damping)
        scores = sharpness * np.bincount(self.cells[1], parts, self.present.size)
        scores = scores.reshape(self.present.shape)
        of_all, of_right = (logsumexp(scores, 1, each) for each in (self.present, self.relevant))
        return float((of_all - of_right).mean())


def tuning_topics(task: Task) -> dict[str, str]:
    topics = list(task.topics("tuning").items())
    return dict(topics[:: len(topics) // MOST_TOPICS + 1])


def fitted(lessons: Sequence[Lesson]) -> Weights:
    """Each collection has a sharpness of its own, as its scores have their own scale."""
    start = np.array([*Weights(), *np.zeros(len(lessons))])
    size = len(Weights._fields)

    def loss(values: np.ndarray) -> float:
        both = zip(lessons, np.exp(values[size:]), strict=True)
        mean = np.mean([each.loss(Weights(*values[:size]), sharpness) for each, sharpness in both])
        return float(mean + RIDGE * np.square(values - start)[:size].sum())

    bounds = [
        (0.3, 1) if n.endswith(("power", "flattening")) else (None, None) for n in Weights._fields
    ]
    bounds += [(None, None)] * len(lessons)
    found = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40})
    return Weights(*found.x[:size].round(2).tolist())


def fit_weights(options: Fitting) -> None:
    tasks = [task for task in options.tasks() if task.folder.name != ONLY_SCORED]
    searchers = {
        task: Searcher(task.index, RankingOptions(translation="context")) for task in tasks
    }
    readers = {
        task: reader for task in tasks if (reader := searchers[task].reader(task.translator))
    }

    def maps(weights: Weights) -> dict[str, float]:
        for reader in readers.values():
            reader.weights = weights
        return {str(t): t.map(searchers[t], tuning_topics(t), t.translator) for t in tasks}

    table = {"the start": maps(Weights())}
    weights = fitted([Lesson.of(task, searchers[task], readers[task]) for task in tasks])
    choices = (weights._replace(together=gain) for gain in GAINS)
    weights = max(choices, key=lambda each: sum(maps(each).values()))
    topics = {str(task): checksum(task.folder / f"topics.{task.lang}.tsv") for task in tasks}
    stored = {"fitted_on": topics, "weights": weights._asdict()}
    write_text(options.out, json.dumps(stored, indent=2) + "\n")
    table |= {f"without {name}": maps(weights._replace(**off)) for name, off in ABLATIONS.items()}
    frame = pd.DataFrame(table).T
    print(frame.assign(mean=frame.mean(axis=1)).to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    run_script(Command("clir_weights", Fitting, fit_weights))
