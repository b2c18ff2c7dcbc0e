"""The word pairs that a parallel text attests."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits, new_seeds
from gri.data.parallel.alignment import Line, Side, align
from gri.data.parallel.checks import aligned_lines, check_languages
from gri.data.parallel.text import ParallelText, words_of
from gri.data.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_LEAST_LINKS = 1.5  # expected; one meeting of two words proves nothing
_LEAST_SHARE = 0.3  # of the source word's occurrences that are linked to the translation
_LEAST_TARGET_SHARE = 0.02  # and of the translation's, or a verb would be paired with `will`
_SHOWN_PAIRS = 3


def with_aligned_seeds(
    splits: Splits,
    text: ParallelText,
    source: Vocabulary,
    target: Vocabulary,
    tokenizers: Sequence[str] = ("words", "words"),
    segment: bool = True,
) -> Splits:
    """Add to train the text's pairs for words that no part has, if both vocabularies know them.

    The reranker learns from seeds that it draws mostly from the end of the list. So the user's own
    pairs, which are surer and less often inflected, stay last, and frequent words come first.
    """

    def words(lines: list[str], vocabulary: Vocabulary, side: int) -> list[list[str]]:
        whole_words = [pair[side] for pair in splits.train.pairs] if segment else None
        return words_of(lines, vocabulary, tokenizers[side], whole_words)

    with stderr.status("Aligning words"):
        sources = words([line.source for line in text.lines], source, 0)
        targets = words([line.target for line in text.lines], target, 1)
        check_languages(text, sources, targets, source, target)
        lines = aligned_lines(text, sources, targets)
        attested = attested_pairs([sources[at] for at in lines], [targets[at] for at in lines])
    rows = sorted(Dictionary(attested).known(source, target), key=lambda pair: pair[0])
    added = new_seeds([(source[s], target[t]) for s, t in rows], splits)
    if not added and not splits.train.pairs:
        cause = "gives no seeds: no aligned pair is in both vocabularies, outside dev and test"
        raise InputError(cause, text.source_path)
    shown = ", ".join(f"{word} → {translation}" for word, translation in added[:_SHOWN_PAIRS])
    count = f"{len(lines):,} aligned lines add {len(added):,} seed pairs"
    log.info("%s: %s%s", text.source_path.name, count, shown and f", starting {shown}")
    return replace(splits, train=replace(splits.train, pairs=added + splits.train.pairs))


def attested_pairs(sources: Sequence[Line], targets: Sequence[Line]) -> tuple[tuple[str, str], ...]:
    """The pairs of words that are often linked, the most often first. No line may be empty."""
    source, target = Side.of(sources), Side.of(targets)
    links = align(source, target)
    words = source.tokens[links.sources], target.tokens[links.targets]
    linked = csr_array((links.probabilities, words)).tocoo()
    is_sure = (
        (linked.data >= _LEAST_LINKS)
        & (linked.data >= _LEAST_SHARE * np.bincount(source.tokens)[linked.row])
        & (linked.data >= _LEAST_TARGET_SHARE * np.bincount(target.tokens)[linked.col])
    )
    kept = np.flatnonzero(is_sure)[(-linked.data[is_sure]).argsort(kind="stable")]
    pairs = ((source.words[linked.row[at]], target.words[linked.col[at]]) for at in kept)
    # Numbers and punctuation help to align, but are no seeds.
    return tuple(pair for pair in pairs if all(any(map(str.isalpha, word)) for word in pair))
