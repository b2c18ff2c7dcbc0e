"""Learning a transliterator from word pairs."""

import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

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

FEWEST_CLASSES = 3  # for two, scikit-learn gives one logit and not a softmax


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
    inputs = _one_hot(windows(alike, letters, settings.reach), FIRST_LETTER + len(letters))
    network = _fit_network(inputs[labels >= 0], labels[labels >= 0], settings, seed)
    return Transliterator(chunks, letters, network, settings.reach, settings.stray)


def _one_hot(ones: np.ndarray, symbols: int) -> sparse.csr_array:
    rows, places = ones.shape
    values, starts = np.ones(ones.size, dtype=np.float32), np.arange(rows + 1) * places
    return sparse.csr_array((values, ones.ravel(), starts), (rows, symbols * places))


def _fit_network(
    inputs: sparse.csr_array, labels: np.ndarray, settings: TransliterationSettings, seed: int
) -> Network:
    needed = settings.least_steps * settings.batch // len(labels)
    epochs = max(settings.epochs, min(settings.most_epochs, needed))
    batch = max(settings.batch, epochs * len(labels) // settings.most_steps)
    model = MLPClassifier(
        (settings.units,),
        max_iter=epochs,
        n_iter_no_change=epochs,
        batch_size=min(batch, len(labels)),
        learning_rate_init=settings.rate,
        alpha=settings.decay * batch / settings.batch,  # scikit-learn divides it by the batch
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings():  # stopping short is a regulariser
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(inputs, labels)
    return Network.of_layers(zip(model.coefs_, model.intercepts_, strict=True))
