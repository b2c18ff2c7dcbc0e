"""Indexing and search beside bm25s: python -m experiments.clir_benchmark --help"""

import os
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product, starmap
from multiprocessing import get_context
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gri.clir.collections.documents import read_documents
from gri.clir.search.analysis import Analyzer
from gri.clir.search.bm25 import BM25, Query, plain
from gri.clir.search.index import Index
from gri.clir.search.options import Count
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.options import Options
from gri.core.threads import spans

VOCABULARY, K1, B = 400_000, 1.2, 0.75
DEPTHS = 10, 1000
CANDIDATES = 10  # translations of a word
PROBABILITIES = (1 / np.arange(1, CANDIDATES + 1) / sum(1 / np.arange(1, CANDIDATES + 1))).tolist()
# Long queries have the translated ones' words, ungrouped, so that bm25s can give the same scores.
KINDS = "short", "long", "translated"
WARM_UP_QUERIES = 100  # long ones, none of which is timed
CHECKED_TRANSLATED = 20  # queries; scoring every document for one is slow
PEER_TOLERANCE = 1e-4  # bm25s rounds in other places


class Case(NamedTuple):
    queries: str  # one of KINDS
    depth: int
    threads: int


class Measured(NamedTuple):
    costs: dict[str, float]
    rates: dict[Case, tuple[float, float]]  # queries a second, and a second of CPU time
    scores: dict[Case, list[np.ndarray]]


class Queries(NamedTuple):
    short: list[str]
    long: list[str]
    warm_up: list[str]


class Size(Options):
    """Index a generated file and search it, each engine in its own process. Use idle cores."""

    documents: Count = 600_000
    """about as many as NTCIR-4's Japanese collection"""
    terms: Count = 156
    """in a document"""
    queries: Count = 1000
    """of 3 to 8 words each, and as many that are ten times as long"""
    threads: Count = 2
    """searching is timed on one thread, and on so many"""


def generate(size: Size, path: Path) -> Queries:
    """Write documents whose words follow Zipf's law, and return queries drawn from them."""
    random = np.random.default_rng(0)
    spellings = random.permutation(["".join(w) for w in product(ascii_lowercase, repeat=4)])
    words = spellings[:VOCABULARY].astype(object)

    def draw(*shape: int) -> list[Any]:
        return words[(VOCABULARY ** random.random(shape)).astype(int) - 1].tolist()

    with path.open("w") as stream:
        for start in range(0, size.documents, 5000):
            block = draw(min(5000, size.documents - start), size.terms)
            stream.writelines(f"d{n}\t{' '.join(text)}\n" for n, text in enumerate(block, start))
    lengths = random.integers(3, 9, size.queries)
    kinds = lengths, lengths * CANDIDATES, np.resize(lengths, WARM_UP_QUERIES) * CANDIDATES
    return Queries(*([" ".join(draw(length)) for length in kind] for kind in kinds))


def as_query(text: str, index: Index, kind: str) -> Query:
    words, numbers = index.analyzer.terms(text), index.terms
    if kind != "translated":
        return {plain(numbers[word]): n for word, n in Counter(words).items() if word in numbers}
    groups = (
        zip(words[span], PROBABILITIES, strict=True) for span in spans(len(words), CANDIDATES)
    )
    concepts = (tuple((numbers[w], p) for w, p in group if w in numbers) for group in groups)
    return Counter(filter(None, concepts))


class Gri:
    def __init__(self, path: Path) -> None:
        self.index = Index.build(read_documents(path), Analyzer(stem=False))
        self.bm25 = BM25(self.index, K1, B)

    def search(self, texts: list[str], case: Case) -> list[np.ndarray]:
        queries = [as_query(text, self.index, case.queries) for text in texts]
        return [hits.scores for hits in self.bm25.search_all(queries, case.depth)]

    def score_every_document(self, texts: list[str]) -> list[np.ndarray]:
        queries = (as_query(text, self.index, "translated") for text in texts)
        return [-np.sort(-self.bm25.scores(query))[: max(DEPTHS)] for query in queries]


class Peer:
    def __init__(self, path: Path) -> None:
        import bm25s

        self.tokenize = partial(bm25s.tokenize, stopwords=None, show_progress=False)
        self.bm25 = bm25s.BM25(k1=K1, b=B, method="lucene", csc_backend="scipy")
        with path.open() as stream:
            tokens = self.tokenize(line.partition("\t")[2] for line in stream)
        self.bm25.index(tokens, show_progress=False)
        self.bm25.backend = "numba"

    def search(self, texts: list[str], case: Case) -> list[np.ndarray]:
        tokens = self.tokenize(texts, return_ids=False)
        depth = min(case.depth, self.bm25.scores["num_docs"])
        found = self.bm25.retrieve(tokens, k=depth, show_progress=False, n_threads=case.threads)
        return list(found.scores * (K1 + 1))  # Lucene leaves this constant factor out


def measure(kind: type[Gri | Peer], path: Path, queries: Queries, cases: list[Case]) -> Measured:
    start = time.process_time()
    engine = kind(path)
    indexed = time.process_time()
    for threads in {case.threads for case in cases}:  # both compile; gri unpacks its common terms
        engine.search(queries.warm_up, Case("long", max(DEPTHS), threads))
    costs = {"index_cpu_s": indexed - start, "warm_up_cpu_s": time.process_time() - indexed}
    rates, scores = {}, {}
    for case in cases:
        texts = queries.short if case.queries == "short" else queries.long
        with threadpool_limits(case.threads, "blas"):  # which gri's threads follow
            start, start_cpu = time.perf_counter(), time.process_time()
            scores[case] = engine.search(texts, case)
            wall, cpu = time.perf_counter() - start, time.process_time() - start_cpu
        rates[case] = len(texts) / wall, len(texts) / cpu
    costs["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    if isinstance(engine, Gri):
        expected = engine.score_every_document(queries.long[:CHECKED_TRANSLATED])
        for case in cases:
            if case.queries == "translated":
                check(scores[case][: len(expected)], expected, case, tolerance=0)
    return Measured(costs, rates, scores)


def check(
    found: list[np.ndarray], expected: list[np.ndarray], case: Case, tolerance: float
) -> None:
    for ours, theirs in zip(found, expected, strict=True):
        top = theirs[theirs > 0][: case.depth]
        np.testing.assert_allclose(ours, top, tolerance, err_msg=f"the scores differ: {case}")


def main(size: Size) -> None:
    cases = list(starmap(Case, product(KINDS, DEPTHS, sorted({1, size.threads}))))
    shared = [case for case in cases if case.queries != "translated"]
    os.environ["NUMBA_NUM_THREADS"] = str(size.threads)  # the most that bm25s may then ask for
    with TemporaryDirectory() as folder:
        path = Path(folder) / "docs.tsv"
        queries = generate(size, path)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
            ours = process.submit(measure, Gri, path, queries, cases).result()
            theirs = process.submit(measure, Peer, path, queries, shared).result()
    for case in shared:
        check(ours.scores[case], theirs.scores[case], case, PEER_TOLERANCE)
    table = pd.DataFrame(cases)
    ungrouped = (case if case in shared else case._replace(queries="long") for case in cases)
    our_rates = np.array([ours.rates[case] for case in cases])
    their_rates = np.array([theirs.rates[case] for case in ungrouped])
    table["gri"], table["bm25s"] = our_rates[:, 0], their_rates[:, 0]
    table[["ratio", "cpu_ratio"]] = our_rates / their_rates
    print(pd.DataFrame({"gri": ours.costs, "bm25s": theirs.costs}).T.round(2), end="\n\n")
    print("Queries a second, from text to scores. bm25s has no groups, and takes the same words.")
    print(table.round({"gri": 0, "bm25s": 0, "ratio": 2, "cpu_ratio": 2}).to_string(index=False))
    print("All top scores of short and long queries agree with bm25s's.")
    print("Those of the first translated queries equal the result of scoring every document.")


if __name__ == "__main__":
    try:
        Command("clir_benchmark", Size, main)(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
