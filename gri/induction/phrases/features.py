"""The features of a phrase's candidate translations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from gri.data.counts import LONGEST_SEQUENCE
from gri.induction.phrases.candidates import Part, PhraseComposer
from gri.language.language import Language
from gri.language.phrases import Words

UNTRANSLATED = 0.002  # the probability of a part that a candidate has no translation of
COMMON = 150  # occurrences; more make a sequence no likelier to be an answer


def phrase_features(
    candidates: Mapping[Words, Words],
    parts: Sequence[Part],
    nearness: np.ndarray,
    composer: PhraseComposer,
    target: Language,
    same_order: float,
) -> dict[str, np.ndarray]:
    """Each candidate comes with the words that it is made of, which differ for a compound.

    `nearness` is the phrase's similarity to each frequent target word, and `same_order` the log
    odds that two words' translations keep their order.
    """
    sequences = target.collocations.sequences
    lines = [[composer.rows.get(word, -1) for word in words] for words in candidates]
    nodes, lengths = np.zeros(len(lines), dtype=np.int64), np.array([*map(len, lines)])
    width = max(LONGEST_SEQUENCE, lengths.max())
    rows = np.array([[-1] * (width - len(line)) + line for line in lines])
    for length in np.unique(lengths):
        nodes[lengths == length] = sequences.find(rows[lengths == length, -length:])
    is_compound = np.array([words != pieces for words, pieces in candidates.items()])
    is_word, counts = (lengths == 1) & ~is_compound, sequences.count(nodes)
    joints = (sequences.extended(rows[:, :-1], rows[:, 1:]) >= 0).sum(axis=1)

    alignments = [_alignment(pieces, parts) for pieces in candidates.values()]
    aligned = {name: np.array([each[name] for each in alignments]) for name in alignments[0]}
    is_near = (nodes >= 0) & (nodes < len(nearness))
    return {
        "bias": np.ones(len(lines)),
        "parts": np.full(len(lines), sum(part.content for part in parts)),
        **{name: aligned[name] * ~is_word for name in ("translated", "lost", "added", "seeded")},
        **{name: aligned[name] for name in ("claimed", "forms")},
        "order": aligned["order"] * same_order,
        "word": is_word,
        "word_translated": (aligned["translated"] + aligned["lost"] * np.log(UNTRANSLATED))
        * is_word,
        "compound": is_compound,
        "compound_count": _log_counts(counts) * is_compound,
        "new_compound": (nodes < 0) & is_compound,
        "unattested": (nodes < 0) & ~is_compound,
        "unattested_joints": lengths - 1 - joints,
        "spelling_share": _spelling_shares(list(candidates.values()), counts),
        "word_margin": np.where(is_near, nearness[nodes * is_near] - nearness.max(), 0),
        "word_compared": is_near,
        **_sequence_features(rows, nodes, target),
    }


def _log_counts(counts: np.ndarray) -> np.ndarray:
    return np.log1p(counts.clip(max=COMMON))


def _sequence_features(
    rows: np.ndarray, nodes: np.ndarray, target: Language
) -> dict[str, np.ndarray]:
    """What a sequence shows by itself of being a dictionary's answer."""
    sequences, is_word = target.collocations.sequences, rows >= 0
    lengths, (begins, ends) = is_word.sum(axis=1), target.phrases.edges(rows)
    inflected = (1 - target.morphology.is_lemma[rows]) * is_word
    return {
        "count": _log_counts(sequences.count(nodes)) * (lengths > 1),
        "cohesion": sequences.cohesion(nodes),
        "begins_with_function_word": begins & (lengths > 1),
        "ends_with_function_word": ends & (lengths > 1),
        "words": (lengths - 2).clip(0),
        "capitals": (target.cooccurrence.capitals[rows] * is_word).sum(axis=1) / lengths.clip(1),
        "inflected": inflected.max(axis=1),
        "inflected_last": inflected[:, -1],
    }


def _alignment(words: Words, parts: Sequence[Part]) -> dict[str, float]:
    """How `words` translate the parts, each of which counts by its content."""
    spans = {words[a:b]: a for a in range(len(words)) for b in range(a + 1, len(words) + 1)}
    sums = dict.fromkeys(("translated", "lost", "seeded", "claimed", "forms"), 0.0)
    explained, places = set[str](), []
    for part in parts:
        if not (found := [span for span in spans if span in part.translations]):
            sums["lost"] += part.content
            continue
        best = max(found, key=part.translations.__getitem__)
        sums["translated"] += part.content * np.log(UNTRANSLATED + part.translations[best])
        sums["seeded"] += part.content * (best in part.given)
        sums["claimed"] += part.content * (best in part.claimed)
        sums["forms"] += part.content * (best in part.forms)
        explained.update(best)
        places.append(spans[best])
    steps = [(after > before) - (after < before) for before, after in pairwise(places)]
    return sums | {"added": len(set(words) - explained), "order": sum(steps) / max(len(steps), 1)}


def _spelling_shares(pieces: Sequence[Words], counts: np.ndarray) -> np.ndarray:
    """The log of how often the same words are written so: apart, hyphenated or closed."""
    totals = Counter[Words]()
    for words, count in zip(pieces, counts.tolist(), strict=True):
        totals[words] += count
    return np.log((counts + 1) / (np.array([totals[words] for words in pieces]) + 1))
