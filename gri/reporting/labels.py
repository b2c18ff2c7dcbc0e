"""Words beside points, clear of each other. Sizes are estimates: the browser picks the fonts."""

from collections.abc import Sequence

import numpy as np
import regex

LONGEST = 18  # letters
LINE = 11.0  # points
_LETTER = regex.compile(r"\X")
_NARROW = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{N}\p{P}]")
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = 3, 9, 16  # points between a label and its dot
_DOTS_ON_A_LINE = 30


def shorten(word: str) -> str:
    """Cut between whole letters, so that no vowel sign loses its consonant."""
    letters = _LETTER.findall(word)
    return word if len(letters) <= LONGEST else "".join(letters[: LONGEST - 1]) + "…"


def place_labels(
    points: np.ndarray, words: Sequence[str], size: np.ndarray, lines: np.ndarray
) -> np.ndarray:
    """The centres (n, 2) of labels for `points`, on a page of `size`; all in points.

    Where there is room they also keep off the `lines`, whose ends are (2, m, 2).
    """
    halves = np.array([(_width(word), LINE) for word in words]) / 2
    ink = np.linspace(lines[0], lines[1], _DOTS_ON_A_LINE).reshape(-1, 2)
    fixed = [np.hstack([points - 3, points + 3]), np.hstack([ink - 0.5, ink + 0.5])]
    boxes = np.concatenate([np.zeros((len(points), 4)), *fixed])  # the labels' come first
    # The second pass lets the early labels make room for the late ones.
    for index in [*range(len(points))] * 2:
        half = halves[index]
        centers = np.concatenate([points[index] + _DIRECTIONS * (half + gap) for gap in _GAPS])
        centers = centers.clip(half, size - half)
        boxes[index] = 0
        low = np.maximum((centers - half)[:, None], boxes[:, :2])
        high = np.minimum((centers + half)[:, None], boxes[:, 2:])
        best = centers[(high - low).clip(min=0).prod(axis=2).sum(axis=1).round(3).argmin()]
        boxes[index] = *(best - half), *(best + half)
    return (boxes[: len(points), :2] + boxes[: len(points), 2:]) / 2


def _width(word: str) -> float:
    return sum(5.8 if _NARROW.match(letter) else 10.5 for letter in _LETTER.findall(word))
