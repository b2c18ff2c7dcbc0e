"""Two samples of one invented language, in two ciphers: a whole task that runs in seconds."""

from itertools import product
from pathlib import Path

import numpy as np
from anyascii import anyascii

from gri.core.cache import cached
from gri.data.sources import DataFiles

_VERSION = 1
_STEMS = 150
_SOURCE_ENDINGS = ("а", "ом", "ів")
_TARGET_ENDINGS = ("", "s", "en")
_COGNATE_SHARE = 0.3
_MEANING_DIMENSIONS = 16
_SENTENCES, _SENTENCE_LENGTH = 10_000, 10
_TRAIN_WORDS, _TEST_WORDS = 250, 100  # dev takes the rest


def toy() -> DataFiles:
    """Generate the toy task into the cache."""
    folder = cached("toy", _VERSION, _generate)
    return DataFiles(
        source_text=folder / "source.txt",
        target_text=folder / "target.txt",
        train=folder / "train.txt",
        dev=folder / "dev.txt",
        test=folder / "test.txt",
    )


def _generate(folder: Path) -> None:
    random = np.random.default_rng(0)
    source, target = _spellings(random)
    # The forms of a stem share most of their meaning, so they are each other's near misses.
    stems = random.normal(size=(_STEMS, 1, _MEANING_DIMENSIONS))
    endings = random.normal(size=(1, len(_SOURCE_ENDINGS), _MEANING_DIMENSIONS))
    meanings = (stems + 0.4 * endings).reshape(len(source), -1)
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
    ranks = random.permutation(len(source))
    frequencies = 1 / (ranks + 40)

    for name, words in (("source", source), ("target", target)):
        sentences = np.array(words)[_sentences(meanings, frequencies, random)]
        text = "".join(f"{' '.join(sentence).capitalize()}.\n" for sentence in sentences.tolist())
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")

    pairs = [f"{source[word]}\t{target[word]}\n" for word in ranks.argsort()]
    parts = np.split(np.array(pairs), [_TRAIN_WORDS, _TRAIN_WORDS + _TEST_WORDS])
    for name, part in zip(("train", "test", "dev"), parts, strict=True):
        (folder / f"{name}.txt").write_text("".join(part), encoding="utf-8")


def _spellings(random: np.random.Generator) -> tuple[list[str], list[str]]:
    """Each word in Cyrillic and in Latin letters. Cognates sound alike in the two."""
    consonants, vowels = "бвдзклмнпрст", "аеіоу"
    shapes = list(product(consonants, vowels, consonants, vowels, consonants))
    stems = ["".join(shapes[n]) for n in random.choice(len(shapes), 2 * _STEMS, replace=False)]
    is_cognate = random.random(_STEMS) < _COGNATE_SHARE
    latin = [anyascii(stems[n if is_cognate[n] else _STEMS + n]) for n in range(_STEMS)]
    return (
        [stem + ending for stem in stems[:_STEMS] for ending in _SOURCE_ENDINGS],
        [stem + ending for stem in latin for ending in _TARGET_ENDINGS],
    )


def _sentences(
    meanings: np.ndarray, frequencies: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """(sentences, length) word numbers. Each sentence favours the words near a random topic."""
    topics = random.normal(scale=2.0, size=(_SENTENCES, _MEANING_DIMENSIONS))
    cumulative = (frequencies * np.exp(topics @ meanings.T)).cumsum(axis=1)
    draws = random.random((_SENTENCES, _SENTENCE_LENGTH)) * cumulative[:, -1:]
    return np.array([row.searchsorted(draw) for row, draw in zip(cumulative, draws, strict=True)])
