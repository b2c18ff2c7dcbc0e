"""The phrases that aligned lines translate as a whole (Och and Ney, 2004)."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gri.data.parallel.alignment import Links, Side
from gri.text.normalizer import Normalizer

LONGEST, LONGEST_TRANSLATION = 3, 4  # words
LEAST_COUNT, LEAST_SHARE = 3, 0.25  # of a phrase's occurrences that have the translation
_SURE = 0.4  # the probability of a link
_UNLINKED = 2  # occurrences that are added to each phrase's, so that a few prove little


def aligned_phrases(
    source: Side, target: Side, links: Links, normalize: Normalizer
) -> dict[str, list[tuple[str, float]]]:
    """A phrase's translation is the stretch that its words, and no others, link to."""
    sure = links.probabilities > _SURE
    ours, theirs = links.sources[sure], links.targets[sure]
    firsts, lasts = np.full(len(source.tokens), len(target.tokens)), np.full(len(source.tokens), -1)
    np.minimum.at(firsts, ours, theirs)
    np.maximum.at(lasts, ours, theirs)
    before_ours, before_theirs = (
        np.append(0, np.bincount(ends, minlength=len(side.tokens)).cumsum())
        for ends, side in ((ours, source), (theirs, target))
    )
    words, lines = normalize.each(source.words), source.lines
    found: dict[str, list[tuple[str, float]]] = {}
    for size in range(2, min(LONGEST, len(source.tokens)) + 1):
        windows, starts = sliding_window_view(source.tokens, size), np.arange(len(lines) - size + 1)
        keys = windows @ len(words) ** np.arange(size, dtype=np.int64)
        _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
        first, last = (
            sliding_window_view(firsts, size).min(1),
            sliding_window_view(lasts, size).max(1),
        )
        inside = before_theirs[last + 1] - before_theirs[first]
        is_whole = inside == before_ours[starts + size] - before_ours[starts]
        is_whole &= (last >= first) & (last - first < LONGEST_TRANSLATION)
        # A word at its edge that links to nothing is more likely a neighbour than a part of it.
        is_whole &= (last > first) <= ((lasts[starts] >= 0) & (lasts[starts + size - 1] >= 0))
        is_whole &= (lines[starts] == lines[starts + size - 1]) & (counts[kinds] >= LEAST_COUNT)
        at, tokens = np.flatnonzero(is_whole), target.tokens.tolist()
        spans = zip(kinds[at].tolist(), first[at].tolist(), (last[at] + 1).tolist(), strict=True)
        pairs = Counter((kind, *tokens[start:end]) for kind, start, end in spans)
        place_of = dict(zip(kinds[at].tolist(), at.tolist(), strict=True))
        for (kind, *translation), count in pairs.most_common():
            if count < LEAST_COUNT:
                break
            if (share := count / (counts[kind] + _UNLINKED)) >= LEAST_SHARE:
                phrase = " ".join(words[n] for n in windows[place_of[kind]])
                text = " ".join(target.words[n] for n in translation)
                found.setdefault(phrase, []).append((text, round(float(share), 3)))
    return found
