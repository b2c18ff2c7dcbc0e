"""How fast words are ranked, and each compiled kernel's time beside the way without it."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
import torch
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

import gri
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.options import Options
from gri.core.threads import thread_count
from gri.geometry import tiles
from gri.geometry.neighbors import nearest
from gri.induction.candidates import SimilarSpellings
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.translator import RerankingTranslator
from gri.induction.transliteration import letter_alignment, spelling
from gri.induction.transliteration.letters import source_letters
from gri.induction.transliteration.settings import TransliterationSettings
from gri.language.spellings import romanize

NEIGHBORS, DEPTH = 32, 10
WARM_UP = 256  # words, which are enough to load every kernel
INTERPRETED = 64  # words or pairs, which are enough to time Python

Row = tuple[str, float, str, float]


class Kernels(Options):
    """usage: python -m experiments.induction_kernels run=FOLDER

    Prints the words ranked in a second, and the microseconds of one core that a kernel takes.
    """

    run: Path
    """a run with retrieval=rerank"""
    words: PositiveInt = 2048
    """queries for nearest neighbours"""
    ranked: PositiveInt = 32_768
    """words to rank, from all over the vocabulary"""
    threads: PositiveInt | None = None
    """for ranking; by default, every core"""


def microseconds(work: Callable[[], object], words: int) -> float:
    """The better of two tries, as the first may compile."""
    times = []
    for _ in range(2):
        start = process_time()
        work()
        times.append(process_time() - start)
    return 1e6 * min(times) / words


def ranking(translator: RerankingTranslator, count: int) -> str:
    every = translator.space.source.vocabulary.words
    words = every[:: max(1, len(every) // count)][:count]
    translator.rank(words[:WARM_UP], DEPTH)
    start = perf_counter()
    translator.rank(words, DEPTH)
    speed = len(words) / (perf_counter() - start)
    return f"Ranked {len(words):,} words with threads={thread_count()}: {speed:,.0f} a second\n"


def neighbors(model: BilingualModel, words: int) -> Iterator[Row]:
    space = model.space
    queries, keys, penalty = (
        torch.tensor(np.asarray(each))
        for each in (space.source.array[:words], space.target.array, space.hubness / 2)
    )

    def plain() -> object:
        return [torch.addmm(-penalty, each, keys.T).topk(NEIGHBORS) for each in queries.split(512)]

    def ours() -> object:
        return nearest(queries, keys, NEIGHBORS, penalty)

    tiled = microseconds(ours, len(queries))
    yield "Nearest neighbours", tiled, "torch's topk", microseconds(plain, len(queries))
    if tiles.CAN_SCREEN:
        with patch.object(tiles, "CAN_SCREEN", False):
            yield "Nearest neighbours", tiled, "Without VNNI", microseconds(ours, len(queries))


def spellings(translator: RerankingTranslator) -> Iterator[Row]:
    shortlist = translator.components.shortlist(
        Queries(translator.space.source.vocabulary.words[-INTERPRETED:], translator.model)
    )
    queries, targets = shortlist.queries, shortlist.model.target.spellings
    for name, work in (
        ("Search by spelling", lambda: SimilarSpellings().propose(queries, {})),
        ("Score spellings", lambda: spelling.score(targets, queries.readings, shortlist.romanized)),
    ):
        compiled = microseconds(work, INTERPRETED)
        with patch.object(spelling, "INTERPRETED_WORDS", sys.maxsize):
            yield name, compiled, "Python", microseconds(work, INTERPRETED)


def alignment(model: BilingualModel) -> Row:
    pairs = model.seeds
    sources = [source_letters(word) for word in pairs.words[-INTERPRETED:]]
    targets = [
        romanize(word) for word in model.target.vocabulary.array[pairs.targets[-INTERPRETED:]]
    ]
    language = model.target.spellings.trigrams

    def work() -> object:
        return letter_alignment.align(sources, targets, language, TransliterationSettings())

    compiled = microseconds(work, len(sources))
    plain = {name: getattr(letter_alignment, name).py_func for name in ("_expect", "_best_cuts")}
    with patch.multiple(letter_alignment, **plain):
        return "Align letters", compiled, "Python", microseconds(work, len(sources))


def compare(settings: Kernels) -> None:
    translator = gri.load(settings.run).translator
    if not isinstance(translator, RerankingTranslator):
        raise InputError("this run has no reranker", settings.run)
    model = translator.model
    with threadpool_limits(settings.threads):
        print(ranking(translator, settings.ranked))
    torch.set_num_threads(1)
    with threadpool_limits(1):
        rows = *neighbors(model, settings.words), *spellings(translator), alignment(model)
    print("| Kernel | µs a word | Beside | µs a word |\n|---|---|---|---|")
    for name, ours, peer, theirs in rows:
        print(f"| {name} | {ours:,.0f} | {peer} | {theirs:,.0f} |")


if __name__ == "__main__":
    Command("induction_kernels", Kernels, compare)(sys.argv[1:])
