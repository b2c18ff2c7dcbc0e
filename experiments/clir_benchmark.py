"""Indexing and search beside bm25s: python -m experiments.clir_benchmark --help"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from gri.clir.collections.documents import read_documents
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.options import Count
from gri.clir.search.searcher import Searcher
from gri.commands.system import Command
from gri.core.errors import InputError
from gri.core.options import Options

VOCABULARY, DEPTH, K1, B = 400_000, 1000, 1.2, 0.75
Ranker = Callable[[list[str]], np.ndarray]  # queries -> the best score of each


class Size(Options):
    """Index a generated file and search it, each engine in its own process on one thread."""

    documents: Count = 600_000
    """about as many as NTCIR-4's Japanese collection"""
    terms: Count = 156
    """in a document"""
    queries: Count = 1000
    """of 3 to 8 words each"""


def generate(size: Size, path: Path) -> list[str]:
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
    return [" ".join(draw(length)) for length in random.integers(3, 9, size.queries)]


def gri(path: Path) -> Ranker:
    engine = Searcher(Index.build(read_documents(path), Analyzer(stem=False)))
    engine.search("aaaa")  # the first search weighs the postings, which is part of indexing
    return lambda queries: np.array([engine.search(q).hits.scores[:1].sum() for q in queries])


def peer(path: Path) -> Ranker:
    import bm25s

    def texts() -> Iterator[str]:
        with path.open() as stream:
            yield from (line.partition("\t")[2] for line in stream)

    engine = bm25s.BM25(k1=K1, b=B, method="lucene", csc_backend="scipy")
    engine.index(bm25s.tokenize(texts(), stopwords=None, show_progress=False), show_progress=False)

    def search(queries: list[str], backend: str = "numpy") -> np.ndarray:
        engine.backend = backend
        tokens = bm25s.tokenize(queries, stopwords=None, return_ids=False, show_progress=False)
        depth = min(DEPTH, engine.scores["num_docs"])
        found = engine.retrieve(tokens, k=depth, show_progress=False, n_threads=backend == "numba")
        return found.scores[:, 0] * (K1 + 1)  # Lucene leaves this constant factor out

    return search


def measure(name: str, path: Path, queries: list[str]) -> dict[str, dict[str, Any]]:
    start = time.process_time()
    search: Any = {"gri": gri, "bm25s": peer}[name](path)
    indexing = time.process_time() - start
    rows = {}
    for backend in [("numpy",), ("numba",)] if name == "bm25s" else [()]:
        search(queries[:2], *backend)  # compiling is not counted
        start = time.process_time()
        best = search(queries, *backend)
        rate = len(queries) / (time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        row = {"index_cpu_s": indexing, "peak_gb": peak, "queries_per_cpu_s": rate, "best": best}
        rows[" ".join([name, *backend])] = row
    return rows


def main(size: Size) -> None:
    rows: dict[str, dict[str, Any]] = {}
    with TemporaryDirectory() as folder:
        path = Path(folder) / "docs.tsv"
        queries = generate(size, path)
        for name in ("gri", "bm25s"):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                rows |= process.submit(measure, name, path, queries).result()
    ours, *theirs = (row.pop("best") for row in rows.values())
    for best in theirs:
        np.testing.assert_allclose(ours, best, rtol=1e-4, err_msg="the engines disagree")
    print(pd.DataFrame(rows).T.round(2).to_string())


if __name__ == "__main__":
    try:
        Command("clir_benchmark", Size, main)(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
