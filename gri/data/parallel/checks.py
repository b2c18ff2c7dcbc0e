"""The faults of a parallel text that its words show: swapped files, and lines out of step."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import convolve1d, median_filter
from scipy.sparse import csr_array

from gri.core.errors import InputError
from gri.data.parallel.alignment import Line, Side
from gri.data.parallel.text import ParallelText
from gri.data.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_SWAPPED_FACTOR = 1.2  # the other vocabulary knows this many times more of the words
_FEWEST_KNOWN = 0.2  # of a text's words; another language meets a vocabulary only by accident
_LEAST_MEETINGS, _LEAST_DICE = 2, 0.3  # for two stems to pass as translations
_STRETCH = 21  # lines that are judged together, since one alone may be a free translation
_SHIFTS = -3, -2, -1, 1, 2, 3
# How many times better than every shift. The lines of a list have most of their words in common.
_WORD_LEAD, _LENGTH_LEAD = 1.1, 1.5


def check_languages(
    text: ParallelText,
    sources: Sequence[Line],
    targets: Sequence[Line],
    source: Vocabulary,
    target: Vocabulary,
) -> None:
    """`sources` and `targets` are the words of the text's lines."""
    known = _known(sources, source), _known(targets, target)
    if _known(sources, target) + _known(targets, source) > _SWAPPED_FACTOR * sum(known):
        raise InputError(
            "its words are the target language's; swap data.parallel_source and "
            "data.parallel_target",
            text.source_path,
        )
    paths = {"source": text.source_path, "target": text.target_path}
    for (side, path), share in zip(paths.items(), known, strict=True):
        if share < _FEWEST_KNOWN:
            cause = f"only {share:.0%} of its words are in the {side}'s vocabulary"
            raise InputError(f"{cause}; is it in another language or script?", path)


def aligned_lines(
    text: ParallelText, sources: Sequence[Line], targets: Sequence[Line]
) -> list[int]:
    """The places of the lines that have words and are in step. Most of them must be."""
    filled = np.flatnonzero([bool(s and t) for s, t in zip(sources, targets, strict=True)])
    if not len(filled):
        raise InputError(f"no line has words both here and in {text.target_path}", text.source_path)
    sides = (Side.of([lines[at] for at in filled.tolist()]) for lines in (sources, targets))
    in_step = lines_in_step(*sides)
    if len(astray := filled[~in_step]):
        cause = (
            f"{len(astray):,} of {len(filled):,} lines do not seem to translate those of "
            f"{text.target_path}, first near {text.lines[astray[0]].place}"
        )
        if in_step.mean() < 0.5:
            advice = "a line may be missing there, or the text may be too short to align"
            raise InputError(f"{cause}; {advice}", text.source_path)
        log.warning("%s: %s; they are left out", text.source_path, cause)
    return filled[in_step].tolist()


def lines_in_step(source: Side, target: Side) -> np.ndarray:
    """Whether the lines around each fit better as they stand than under any small shift."""
    fits = _words_fit(source, target) | _lengths_fit(source, target)
    return median_filter(fits, 2 * _STRETCH + 1)


def _lengths_fit(source: Side, target: Side) -> np.ndarray:
    """This holds even where the text is too short to show any word's translation."""
    ratios = np.log([source.lengths / np.roll(target.lengths, shift) for shift in (0, *_SHIFTS)])
    own, *shifted = convolve1d((ratios - ratios.mean()) ** 2, np.ones(_STRETCH))
    return _LENGTH_LEAD * own < np.min(shifted, axis=0)


def _words_fit(source: Side, target: Side) -> np.ndarray:
    """Odd lines teach the translations of even ones, and the reverse.

    Any two texts would bear out what was learnt from the same lines.
    """
    ours, theirs = _occurrences(source), _occurrences(target)
    lines = np.arange(len(source.lengths))
    shared = np.zeros((1 + len(_SHIFTS), len(lines)))
    for judged, others in (lines[::2], lines[1::2]), (lines[1::2], lines[::2]):
        stems, translations, weights = _translations(ours[others], theirs[others])
        mine, its = ours[judged][:, stems], theirs[:, translations]
        for row, shift in enumerate((0, *_SHIFTS)):
            shared[row, judged] = (mine * its[(judged + shift) % len(lines)]) @ weights
    own, *shifted = convolve1d(shared, np.ones(_STRETCH))
    return own > _WORD_LEAD * np.max(shifted, axis=0)


def _translations(ours: csr_array, theirs: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of stems that tend to share a line. A frequent pair is in any two, so weighs little."""
    met = (ours.T @ theirs).tocoo()
    mean_count = (ours.sum(axis=0)[met.row] + theirs.sum(axis=0)[met.col]) / 2
    kept = (met.data >= _LEAST_MEETINGS) & (met.data >= _LEAST_DICE * mean_count)
    return met.row[kept], met.col[kept], np.log(ours.shape[0] / mean_count[kept])


def _occurrences(side: Side) -> csr_array:
    """(lines, stems): 1 where the line has the stem."""
    return csr_array((np.ones(len(side.tokens)), (side.lines, side.stems))).sign()


def _known(lines: Sequence[Line], vocabulary: Vocabulary) -> float:
    words = set(vocabulary)
    return sum(word in words for line in lines for word in line) / max(sum(map(len, lines)), 1)
