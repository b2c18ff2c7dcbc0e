"""Two files whose lines translate each other, read as pairs of lines and cut into words."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gri.core.errors import InputError
from gri.core.files import read_lines, refuse_pipe
from gri.data.vocabulary import Vocabulary
from gri.text.tokens import LINE_END
from gri.text.unspaced import Segmenter, is_unspaced

log = logging.getLogger(__name__)

# Time and memory grow with the product of two lines' sizes. This sum of them, in bytes of UTF-8,
# is a little over a Bible's.
_MOST_WORK = 7 * 10**8
_LONGEST_LINE = 5000  # bytes; a longer line is a page, in which any word meets any other


class LinePair(NamedTuple):
    number: int  # in the source's file
    source: str
    target: str


@dataclass(frozen=True)
class ParallelText:
    source_path: Path
    target_path: Path
    lines: list[LinePair]

    @classmethod
    def read(cls, source_path: Path, target_path: Path, encoding: str | None = None) -> Self:
        """Without lines that are empty on either side, untranslated, repeated or too long."""
        paired = _paired(source_path, target_path, encoding)
        distinct: dict[tuple[str, str], LinePair] = {}
        for line in paired:
            if line.source != line.target:
                distinct.setdefault((line.source, line.target), line)
        if not distinct:
            raise InputError(f"has the same lines as {target_path}, not translated", source_path)
        return cls(source_path, target_path, _affordable(list(distinct.values()), source_path))


def require_both(source: object, target: object) -> None:
    if bool(source) != bool(target):
        raise InputError("give data.parallel_source= and data.parallel_target= together")


def words_of(
    lines: Sequence[str],
    vocabulary: Vocabulary,
    tokenizer: str = "words",
    whole_words: Iterable[str] | None = (),
) -> list[list[str]]:
    """Each line's words, cut and spelt as those of the corpus that gave this vocabulary.

    A language without spaces is segmented around `whole_words`, unless they are None.
    """
    normalizer = vocabulary.normalizer
    if whole_words is not None and is_unspaced(normalizer):
        lines = Segmenter(normalizer, whole_words)(LINE_END.join(lines)).split(LINE_END)
    tokenize: Callable[[str], list[str]] = normalizer.spelt_lines
    if tokenizer != "words":
        from gri.text import paper_tokenizers

        make = {"moses": paper_tokenizers.moses, "indic": paper_tokenizers.indic}[tokenizer]
        tokenize = make(normalizer.lang or "en", normalizer.version)

    def as_in_corpus(token: str) -> list[str]:
        if (row := vocabulary.find(token)) is not None:
            return [vocabulary[row]]
        if tokenizer == "words" and "-" in token:  # a rare compound gives way to its parts
            return [word for part in token.split("-") for word in as_in_corpus(part)]
        return [token]

    tokens = [tokenize(line) for line in lines]
    words = {token: as_in_corpus(token) for token in set().union(*tokens)}
    return [[word for token in line for word in words[token]] for line in tokens]


def _paired(source_path: Path, target_path: Path, encoding: str | None) -> list[LinePair]:
    """An empty line may stand for a missing translation, or only space the text."""
    sources, targets = _lines(source_path, encoding), _lines(target_path, encoding)
    ours, theirs = ([at for at, line in enumerate(side) if line] for side in (sources, targets))
    readings = []
    if len(sources) == len(targets) or ours[-1] == theirs[-1]:
        readings.append([(at, at) for at in sorted(set(ours) & set(theirs))])
    if len(ours) == len(theirs):
        readings.append(list(zip(ours, theirs, strict=True)))
    if not any(readings):
        raise InputError(
            f"has {_counted(sources)}, but {target_path} has {_counted(targets)}; "
            "each line must stand at the same place as its translation",
            source_path,
        )

    def mismatch(reading: list[tuple[int, int]]) -> float:
        """Translations keep to one ratio of lengths (Gale and Church, 1993)."""
        return float(np.log([len(sources[s]) / len(targets[t]) for s, t in reading]).var())

    best = min(filter(None, readings), key=mismatch)
    return [LinePair(s + 1, sources[s], targets[t]) for s, t in best]


def _lines(path: Path, encoding: str | None) -> list[str]:
    refuse_pipe(path)
    return [line.strip() for _, line in read_lines(path, encoding, with_blanks=True)]


def _counted(lines: list[str]) -> str:
    empty = lines.count("")
    return f"{len(lines):,} lines" + (f" ({empty:,} of them empty)" if empty else "")


def _affordable(lines: list[LinePair], path: Path) -> list[LinePair]:
    sizes = np.array([[len(line.source.encode()), len(line.target.encode())] for line in lines])
    fits = sizes.max(axis=1) <= _LONGEST_LINE
    if not fits.all():
        cause = f"{(~fits).sum():,} lines are too long to align (first on line "
        cause += f"{lines[fits.argmin()].number}); give a sentence or a verse a line"
        if not fits.any():
            raise InputError(cause, path)
        log.warning("%s: %s", path, cause)
    step = math.ceil(sizes[fits].prod(axis=1).sum() / _MOST_WORK)
    if step > 1:
        log.info("%s: one line in %d is aligned, which is enough for seeds", path.name, step)
    return [lines[at] for at in np.flatnonzero(fits)[::step]]
