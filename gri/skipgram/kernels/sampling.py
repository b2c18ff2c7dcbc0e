"""How often a word is kept in the text, and how often it is drawn as a negative."""

import numpy as np

NOISE_POWER = 0.75


def keep_probability(counts: np.ndarray, sample: float) -> np.ndarray:
    """word2vec's min(1, (√(f/t) + 1) · t/f) at relative frequency f. t = 0 keeps every word."""
    if not sample:
        return np.ones(len(counts), dtype=np.float32)
    excess = counts / counts.sum() / sample
    return np.minimum(1, (np.sqrt(excess) + 1) / excess).astype(np.float32)


def noise_table(counts: np.ndarray, seed: int) -> np.ndarray:
    """Word ids in random order, each in proportion to count^0.75. Reading on is drawing."""
    size = max(1 << 20, 64 * len(counts))
    mass = np.cumsum(counts.astype(np.float64) ** NOISE_POWER)
    copies = np.diff(np.round(mass / mass[-1] * size).astype(np.int64), prepend=0)
    table = np.repeat(np.arange(len(counts), dtype=np.int32), copies)
    np.random.default_rng(seed).shuffle(table)
    return table
