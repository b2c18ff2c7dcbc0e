"""Learning a transliterator from word pairs."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from gri.core.arrays import as_numpy
from gri.induction.network import Network
from gri.induction.transliteration.letter_alignment import align
from gri.induction.transliteration.letters import (
    ALPHABET,
    LetterTrigrams,
    romanize,
    sound,
    source_letters,
)
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.transliterator import FIRST_LETTER, Transliterator, windows

FEWEST_CLASSES = 3  # pairs that show fewer teach less than the usual romanisation


def fit_transliterator(
    pairs: Iterable[tuple[str, str]],
    language: LetterTrigrams,
    words: Iterable[str],
    settings: TransliterationSettings,
    seed: int,
) -> Transliterator:
    """Learn from the normalised pairs that are spelt alike. `words` show the other letters."""
    spelt = list(dict.fromkeys((source_letters(s), romanize(t)) for s, t in pairs))
    sources = [source for source, _ in spelt]
    alignments = align(sources, [target for _, target in spelt], language, settings)
    alike = [word for word, found in zip(sources, alignments, strict=True) if found]
    written = [chunk for found in alignments if found for chunk in found]
    counts = Counter(chunk for chunk in written if set(chunk) <= set(ALPHABET))
    classes = {c: n for n, c in enumerate(sorted(c for c in counts if counts[c] > 1))}
    sounds = sorted({sound(letter) for c in set("".join(words)) for letter in source_letters(c)})
    chunks = list(dict.fromkeys([*classes, "", *ALPHABET, *sounds]))
    if len(classes) < FEWEST_CLASSES:
        return Transliterator(chunks, {}, Network.empty(), settings.reach, settings.stray)

    letters = dict(Counter("".join(alike)))
    labels = np.array([classes.get(chunk, -1) for chunk in written])
    ones = windows(alike, letters, settings.reach)[labels >= 0]
    inputs = (FIRST_LETTER + len(letters)) * ones.shape[1]
    network = _fit_network(ones, labels[labels >= 0], inputs, settings, seed)
    return Transliterator(chunks, letters, network, settings.reach, settings.stray)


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
