"""The links between words that a parallel text shows, and the seeds that those give."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.dictionary import Splits, new_seeds
from gri.data.parallel.alignment import Line, Side, align
from gri.data.parallel.checks import aligned_lines, check_languages
from gri.data.parallel.phrases import aligned_phrases
from gri.data.parallel.text import ParallelText, words_of
from gri.data.vocabulary import Vocabulary
from gri.lexicon.links import WordLinks

log = logging.getLogger(__name__)

_NEGLIGIBLE = 0.01  # the probability of a link
_SHOWN_PAIRS = 3


def with_links(
    splits: Splits,
    text: ParallelText,
    source: Vocabulary,
    target: Vocabulary,
    tokenizers: Sequence[str] = ("words", "words"),
) -> Splits:
    """With the text's links, whose sure pairs join train for the words that no part has.

    The links themselves are evidence about any word, like the corpora, and know no answer.
    The reranker learns from seeds that it draws mostly from the end of the list. So the user's own
    pairs, which are surer and less often inflected, stay last, and frequent words come first.
    """

    def words(lines: list[str], vocabulary: Vocabulary, side: int) -> list[list[str]]:
        whole_words = [pair[side] for pair in splits.train.pairs]
        return words_of(lines, vocabulary, tokenizers[side], whole_words)

    with stderr.status("Aligning words"):
        sources = words([line.source for line in text.lines], source, 0)
        targets = words([line.target for line in text.lines], target, 1)
        check_languages(text, sources, targets, source, target)
        lines = aligned_lines(text, sources, targets)
        links = links_of(
            [sources[at] for at in lines], [targets[at] for at in lines], source, target
        )
    splits = splits.without_links()
    added = new_seeds([(source[row], target[to]) for row, to in links.sure_pairs()], splits)
    if not added and not splits.train.pairs:
        cause = "gives no seeds: no aligned pair is in both vocabularies, outside dev and test"
        raise InputError(cause, text.source_path)
    shown = ", ".join(f"{word} → {translation}" for word, translation in added[:_SHOWN_PAIRS])
    count = f"{len(lines):,} aligned lines add {len(added):,} seed pairs"
    log.info("%s: %s%s", text.source_path.name, count, shown and f", starting {shown}")
    train = replace(splits.train, pairs=added + splits.train.pairs)
    kept = tuple((text.lines[at].source, text.lines[at].target) for at in lines)
    return replace(splits, train=train, links=links, aligned=added, lines=kept)


def links_of(
    source_lines: Sequence[Line],
    target_lines: Sequence[Line],
    source: Vocabulary,
    target: Vocabulary,
) -> WordLinks:
    """Between the words that the vocabularies have. No line may be empty."""
    sides = Side.of(source_lines), Side.of(target_lines)
    links = align(*sides)
    ours, theirs = _rows(sides[0], source), _rows(sides[1], target)
    likely = np.flatnonzero(links.probabilities > _NEGLIGIBLE)
    ends = ours[links.sources[likely]], theirs[links.targets[likely]]
    kept = (ends[0] >= 0) & (ends[1] >= 0)
    entries = links.probabilities[likely][kept].astype(np.float32), (ends[0][kept], ends[1][kept])
    return WordLinks(
        csr_array(entries, (len(source), len(target))),
        np.bincount(ours[ours >= 0], minlength=len(source)),
        np.bincount(theirs[theirs >= 0], minlength=len(target)),
        aligned_phrases(*sides, links, source.normalizer),
    )


def _rows(side: Side, vocabulary: Vocabulary) -> np.ndarray:
    """Of each token, or -1. Numbers and punctuation help to align, but are not translated."""
    is_word = [any(map(str.isalpha, word)) for word in side.words]
    return np.where(is_word, vocabulary.rows(side.words), -1)[side.tokens]
