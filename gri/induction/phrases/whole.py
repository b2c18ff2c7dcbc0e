"""The candidate translations of a phrase, and their features."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from gri.data.embeddings import LONGEST_SEQUENCE
from gri.induction.meaning.meanings import Meanings
from gri.induction.phrases.choice import Features
from gri.induction.phrases.composition import Composer, word_by_word
from gri.induction.phrases.parts import Part
from gri.induction.phrases.senses import Sense
from gri.induction.phrases.side import Side, Words
from gri.induction.phrases.traits import log_counts, traits_of

UNTRANSLATED = 0.002  # the probability of a part that a candidate has no translation of
NEAREST = 20  # words, and as many phrases, are candidates by their meaning alone


def candidates_of(
    parts: Sequence[Part], sense: Sense | None, composer: Composer
) -> dict[Words, Words]:
    """Each candidate, and the words that it is made of, which differ for a compound."""
    target = composer.target
    found = [word_by_word(parts), word_by_word(parts[::-1]), *composer.attested(parts)]
    if sense:
        phrases = target.fixed_rows[_best(sense.nearness)]
        found += map(target.words_at, [*_best(sense.word_scores)[:, None], *phrases])
    compounds = {(word,): pieces for word, pieces in composer.compounds(parts)}
    return {words: words for words in found} | compounds


def features_of(
    candidates: Mapping[Words, Words],
    parts: Sequence[Part],
    sense: Sense | None,
    composer: Composer,
    meanings: Meanings | None,
    same_order: float,
) -> Features:
    """`same_order` is the log odds that two words' translations keep their order."""
    target, sequences = composer.target, composer.target.collocations.sequences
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
        "compound_count": log_counts(counts) * is_compound,
        "new_compound": (nodes < 0) & is_compound,
        "unattested": (nodes < 0) & ~is_compound,
        "unattested_joints": lengths - 1 - joints,
        "spelling_share": _spelling_shares(list(candidates.values()), counts),
        **traits_of(rows, nodes, target, meanings),
        **_likeness(nodes, sense, target),
    }


def _best(scores: np.ndarray) -> np.ndarray:
    count = min(NEAREST, len(scores))
    return np.argpartition(-scores, count - 1)[:count] if count else np.zeros(0, dtype=np.int64)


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
        sums["seeded"] += part.content * (part.translations[best] == 1)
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


def _likeness(nodes: np.ndarray, sense: Sense | None, target: Side) -> Features:
    """Of meaning. It is known of the searched words and of the fixed phrases."""
    places = target.collocations.places(nodes)
    is_searched, cosine, company, margin, phrase = np.zeros((5, len(nodes)))
    if sense:
        searched = (nodes >= 0) & (nodes < len(sense.word_scores))
        rows, is_searched[searched] = nodes[searched], 1
        cosine[searched], company[searched] = sense.word_cosines[rows], sense.company[rows]
        margin[searched] = sense.word_scores[rows] - sense.word_scores.max()
        phrase[places >= 0] = sense.phrase_cosines[places[places >= 0]]
    certainty = sense.certainty if sense else 0
    return {
        "fixed": places >= 0,
        "word_certainty": certainty * is_searched,
        "word_cosine": certainty * cosine,
        "word_company": certainty * company,
        "word_margin": margin,
        "phrase_cosine": certainty * phrase,
    }
