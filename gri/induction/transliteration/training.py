"""Learning a transliterator from word pairs."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from gri.core.arrays import as_numpy
from gri.core.torch_threads import tiny_steps
from gri.induction.network import Network
from gri.induction.transliteration.letter_alignment import align
from gri.induction.transliteration.letters import (
    ANY_SIGN,
    REST,
    is_word_sign,
    sound,
    source_letters,
)
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.signs import align_signs, count_readings, is_in_signs
from gri.induction.transliteration.transliterator import (
    FIRST_LETTER,
    Transliterator,
    two_chunks,
    windows,
)
from gri.language.spellings import ALPHABET, LetterTrigrams, romanize

FEWEST_CLASSES = 3  # pairs that show fewer teach less than the usual romanisation
# Pairs that can be read sign by sign, and their share. By chance, 4% of translations can.
FEWEST_NAMES, LEAST_SHARE_OF_NAMES = 20, 0.08
# The usual romanisation also reads signs that no seed has, so others must explain far more pairs.
OWN_READINGS_FACTOR = 2


def fit_transliterator(
    pairs: Iterable[tuple[str, str]],
    language: LetterTrigrams,
    words: Iterable[str],
    settings: TransliterationSettings,
    seed: int,
) -> Transliterator:
    """Learn from the normalised pairs that are spelt alike. `words` show the other letters."""
    romanized = list(dict.fromkeys((source, romanize(target)) for source, target in pairs))
    signs = _sign_readings(romanized, language, settings)
    spelt = list(dict.fromkeys((source_letters(s, bool(signs)), t) for s, t in romanized))
    if signs:
        spelt = [(source, target) for source, target in spelt if REST not in source]
    sources = [source for source, _ in spelt]
    alignments = align(sources, [target for _, target in spelt], language, settings)
    alike = [word for word, found in zip(sources, alignments, strict=True) if found]
    written = [chunk for found in alignments if found for chunk in found]
    counts = Counter(chunk for chunk in written if set(chunk) <= set(ALPHABET))
    classes = {c: n for n, c in enumerate(sorted(c for c in counts if counts[c] > 1))}
    others = {letter for c in set("".join(words)) for letter in source_letters(c, bool(signs))}
    sounds = sorted({sound(letter) for letter in others if not (signs and is_word_sign(letter))})
    readings = [chunk for reading in signs.get(ANY_SIGN, ()) for chunk in two_chunks(reading)]
    chunks = list(dict.fromkeys([*classes, "", *ALPHABET, *sounds, *readings]))
    rest = settings.reach, settings.stray, signs
    if len(classes) < FEWEST_CLASSES:
        return Transliterator(chunks, {}, Network.empty(), *rest)

    letters = dict(Counter("".join(alike)))
    labels = np.array([classes.get(chunk, -1) for chunk in written])
    ones = windows(alike, letters, settings.reach)[labels >= 0]
    inputs = (FIRST_LETTER + len(letters)) * ones.shape[1]
    with tiny_steps():
        network = _fit_network(ones, labels[labels >= 0], inputs, settings, seed)
    return Transliterator(chunks, letters, network, *rest)


def _sign_readings(
    romanized: list[tuple[str, str]], language: LetterTrigrams, settings: TransliterationSettings
) -> dict[str, dict[str, int]]:
    """Those of word signs, or none if the pairs show that the usual romanisation serves."""
    pairs = [pair for pair in romanized if is_in_signs(*pair)]
    words = [word for word, _ in pairs]
    own = align_signs(pairs, language, settings)
    spelt = [source_letters(word) for word in words]
    usual = align(spelt, [target for _, target in pairs], language, settings)
    explained, as_usual = (sum(map(bool, each)) for each in (own, usual))
    if explained < max(
        FEWEST_NAMES, LEAST_SHARE_OF_NAMES * len(pairs), OWN_READINGS_FACTOR * as_usual
    ):
        return {}
    return count_readings(words, own)


def _fit_network(
    ones: np.ndarray, labels: np.ndarray, inputs: int, settings: TransliterationSettings, seed: int
) -> Network:
    """Each letter has `inputs` inputs, which are 1 in the columns `ones`, and else 0."""
    needed = settings.least_steps * settings.batch // len(labels)
    epochs = max(settings.epochs, min(settings.most_epochs, needed))
    size = max(settings.batch, epochs * len(labels) // settings.most_steps)
    random = torch.Generator().manual_seed(seed)
    orders = (torch.randperm(len(labels), generator=random) for _ in range(epochs))
    batches = [batch for order in orders for batch in order.split(size)]

    shapes = (inputs, settings.units), (settings.units, labels.max() + 1)
    weights = [
        torch.nn.init.xavier_uniform_(torch.empty(shape), generator=random).requires_grad_()
        for shape in shapes
    ]
    biases = [torch.zeros(width, requires_grad=True) for _, width in shapes]
    groups: list[dict[str, Any]] = [
        {"params": weights, "weight_decay": settings.decay},
        {"params": biases},
    ]
    optimizer = torch.optim.Adam(groups, settings.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    x, y = torch.from_numpy(ones), torch.from_numpy(labels)
    for batch in batches:
        units = functional.embedding_bag(x[batch], weights[0], mode="sum") + biases[0]
        optimizer.zero_grad()
        functional.cross_entropy(units.relu() @ weights[1] + biases[1], y[batch]).backward()
        optimizer.step()
        schedule.step()
    return Network.of_layers(zip(map(as_numpy, weights), map(as_numpy, biases), strict=True))
