"""What a sequence of target words shows by itself of being a dictionary's answer."""

import numpy as np

from gri.induction.meaning.meanings import Meanings
from gri.induction.phrases.side import Side

COMMON = 150  # occurrences; more make a sequence no likelier to be an answer


def log_counts(counts: np.ndarray) -> np.ndarray:
    return np.log1p(counts.clip(max=COMMON))


def traits_of(
    rows: np.ndarray, nodes: np.ndarray, target: Side, meanings: Meanings | None
) -> dict[str, np.ndarray]:
    """`rows` are as `Sequences.rows` gives them. The node of an unattested sequence is -1."""
    collocations, is_word = target.collocations, rows >= 0
    is_phrase, counts = is_word.sum(axis=1) > 1, collocations.sequences.count(nodes)
    begins, ends = target.edges(rows)
    capitals, inflected = np.zeros((2, *rows.shape), dtype=np.float32)
    if meanings:
        derived = meanings.targets.standing.derived
        capitals = meanings.targets.capitals[rows] * is_word
        inflected = derived[rows.clip(max=len(derived) - 1)] * (is_word & (rows < len(derived)))
    return {
        "count": log_counts(counts) * is_phrase,
        "cohesion": collocations.sequences.cohesion(nodes),
        "begins_with_function_word": begins & is_phrase,
        "ends_with_function_word": ends & is_phrase,
        "words": (is_word.sum(axis=1) - 2).clip(0),
        "capitals": capitals.sum(axis=1) / is_word.sum(axis=1).clip(1),
        "inflected": inflected.max(axis=1),
        "inflected_last": inflected[:, -1],
    }
