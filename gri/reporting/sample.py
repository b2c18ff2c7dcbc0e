"""A few of a lexicon's surest translations. No gold translation has a say in which."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import regex
from anyascii import anyascii
from rapidfuzz.distance import Indel

from gri.core.files import read_lines
from gri.runs.run import Run

SIZE = 10
# Among rare words a high score is more often an accident, and a reader knows fewer of them.
_FREQUENT_WORDS = 5_000
_SPELT_ALIKE = 0.5  # from this share of common letters on, a pair is a name or a cognate
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’-]*")


@dataclass(frozen=True)
class SampleRow:
    word: str
    translation: str
    score: float


def confident_translations(run: Run, size: int = SIZE) -> list[SampleRow]:
    """The highest scores among frequent words that were not seeds, each translation once.

    Numbers, and words that are spelt like their translations, only fill places that are left.
    """
    new = first_guesses(run, _FREQUENT_WORDS)
    distinct: dict[str, SampleRow] = {}
    for each in sorted(new, key=lambda each: (not is_informative(each), -each.score)):
        distinct.setdefault(each.translation, each)
    return sorted(islice(distinct.values(), size), key=lambda each: -each.score)


def first_guesses(run: Run, words: int | None = None) -> list[SampleRow]:
    """Of the most frequent `words`, but for those that the run was told."""
    given, rows = _given_words(run), _first_candidates(run.path / "lexicon.tsv")
    return [each for each in islice(rows, words) if each.word not in given]


def _given_words(run: Run) -> Collection[str]:
    """The source words whose translations the run was told."""
    vocabulary = run.translator.space.source.vocabulary
    rows = {vocabulary.find(word) for word, _ in run.known_pairs}
    if run.metrics["saw_test_dictionary"]:
        rows |= {vocabulary.find(each.word) for split in run.outcomes.values() for each in split}
    return {vocabulary[row] for row in rows if row is not None}


def _first_candidates(lexicon: Path) -> Iterator[SampleRow]:
    """In the file's order, which is that of frequency."""
    for _, line in read_lines(lexicon):
        word, rank, translation, score, *_ = [*map(str.strip, line.split("\t")), "", "", ""]
        if rank == "1" and regex.fullmatch(r"-?\d+\.\d+", score):
            yield SampleRow(word, translation, float(score))


def is_informative(pair: SampleRow) -> bool:
    if not (_WORD.fullmatch(pair.word) and _WORD.fullmatch(pair.translation)):
        return False
    latin = anyascii(pair.word).lower(), anyascii(pair.translation).lower()
    return Indel.normalized_similarity(*latin) < _SPELT_ALIKE
