"""How much of a dictionary the texts have, and why not the rest: said before the long work."""

import logging
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable

import regex

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import SHORTEST_STEM

log = logging.getLogger(__name__)

# Identical strings match either way round, so only a reverse that fits far better is a fault.
_REVERSED_FACTOR = 2
# A column of readings, tags or another language meets a vocabulary only by accident.
_FEW_KNOWN, _HARDLY_ANY_KNOWN, _MOST_KNOWN = 0.1, 0.05, 0.5  # shares of a column's words
_SHOWN_WORDS, _SHOWN_CAUSES = 3, 4
_FOREIGN_FACTOR = 10  # a letter that the headwords use this many times more is of another spelling
_FEWEST_USES = 0.01  # of the headwords, for that to be no accident
_ACCENT_OR_SIGN = regex.compile(r"[\u0300-\u036fʼ\p{P}\p{S}]")


def matched(
    splits: Splits,
    source: Vocabulary,
    target: Vocabulary,
    rare_words: Callable[[], Iterable[str]] = tuple,
) -> tuple[Splits, Vocabulary, Vocabulary]:
    """With the vocabularies ready to find the user's words, and no word in two parts even so."""
    source, target = (v.for_headwords(splits.own_words(n)) for n, v in enumerate((source, target)))
    splits = splits.regrouped(source.normalizer)
    if (own := splits.whole or splits.train).pairs:
        _report(own, source, target, rare_words)
    check_coverage(splits, source, target)
    return splits, source, target


def check_coverage(splits: Splits, source: Vocabulary, target: Vocabulary) -> None:
    """`check_pairs` on each part."""
    for name, part in (("train", splits.train), ("dev", splits.dev), ("test", splits.test)):
        if part and part.pairs:
            check_pairs(part, name, source, target)


def check_pairs(part: Dictionary, name: str, source: Vocabulary, target: Vocabulary) -> None:
    """Refuse a dictionary that is the wrong way round, or has few words of the two languages."""
    known, reverse = len(part.known(source, target)), len(part.known(target, source))
    if name != "train":  # a phrase is scored, but no map can be fitted to phrases alone
        known += _known_phrases(part, source, target)
        reverse += _known_phrases(part, target, source)
    sources = source.normalizer.each([word for word, _ in part.pairs])
    targets = target.normalizer.each([word for _, word in part.pairs])
    pairs = len(set(zip(sources, targets, strict=True)))
    if reverse > _REVERSED_FACTOR * known:
        raise InputError(
            f"the columns are the wrong way round: {known} of {pairs} {name} pairs are in the "
            f"vocabularies, but {reverse} would be if swapped; put the source word first, "
            "or give dictionary_columns=[2,1]",
            part.path,
        )
    counts, shares = [], []
    for side, (normalized, vocabulary) in enumerate([(sources, source), (targets, target)]):
        typed = {word: pair[side] for word, pair in zip(normalized, part.pairs, strict=True)}
        found = sum(vocabulary.has_words(word) for word in typed.values())
        counts.append(f"{found} of {len(typed)}")
        shares.append(found / max(min(len(typed), len(vocabulary)), 1))
    if known and min(shares) > _FEW_KNOWN:
        return
    # Held-out words are rare ones, of which a small source corpus rightly has few.
    is_foreign = shares[0] >= _MOST_KNOWN or (name == "train" and min(shares) < _HARDLY_ANY_KNOWN)
    cause = (
        f"{f'few {name} words are' if known else f'no {name} word is'} covered: {known} of {pairs} "
        f"pairs are in the vocabularies, which know {counts[0]} source words and {counts[1]} "
        f"target words; the pairs start with '{' '.join(part.pairs[0])}', "
        f"and the source vocabulary with '{' '.join(source.words[:3])}'"
    )
    if known and (part.has_chosen_columns or not is_foreign):
        log.warning("%s: %s", part.path, cause)
    else:
        advice = "; if these are the right ones, [1,2] lets the run go on" if known else ""
        if shares[1] > _FEW_KNOWN:
            advice += ". If the text spells otherwise, give source_spelling="
        raise InputError(f"{cause}; dictionary_columns= chooses the columns{advice}", part.path)


def _known_phrases(part: Dictionary, source: Vocabulary, target: Vocabulary) -> int:
    with_phrase = (pair for pair in part.pairs if " " in pair[0] + pair[1])
    return sum(source.has_words(word) and target.has_words(to) for word, to in with_phrase)


def _report(
    own: Dictionary, source: Vocabulary, target: Vocabulary, rare_words: Callable[[], Iterable[str]]
) -> None:
    typed = list(dict.fromkeys(word for word, _ in own.pairs))
    words = dict(zip(source.normalizer.each(typed), typed, strict=True))
    rows = {key: source.find(word) for key, word in words.items()}
    found = {key: row for key, row in rows.items() if row is not None}
    usable = len(own.known(source, target))
    name = own.path.name if own.path else "The dictionary"
    lines = [
        f"{name}: {len(found):,} of {len(words):,} words are in the text, and give {usable:,} seeds"
    ]
    unmarked = source.normalizer.unmarked
    if respelt := [
        f"{words[key]} as {source[row]}"
        for key, row in found.items()
        if key != source.normalized[row] and unmarked(key) == unmarked(source.normalized[row])
    ]:
        lines.append(_line("are matched without tone or length marks", respelt))
    if missing := [key for key in words if key not in found]:
        cause_of, causes = _Causes(source, [*words], rare_words()), dict[str, list[str]]()
        for key in missing:
            cause, evidence = cause_of(key)
            causes.setdefault(cause, []).append(
                f"{words[key]} ({evidence})" if evidence else words[key]
            )
        commonest = sorted(causes.items(), key=lambda each: -len(each[1]))[:_SHOWN_CAUSES]
        lines += [_line(cause, examples) for cause, examples in commonest]
    log.info("%s", "\n  ".join(lines))


def _line(what: str, examples: list[str]) -> str:
    spread = examples[len(examples) // (2 * _SHOWN_WORDS) :: len(examples) // _SHOWN_WORDS or 1]
    return f"{len(examples):,} {what}: {', '.join(each[:40] for each in spread[:_SHOWN_WORDS])}"


class _Causes:
    """The likeliest reason why a normalised word is not in a vocabulary, with what shows it."""

    def __init__(self, vocabulary: Vocabulary, headwords: list[str], rare: Iterable[str]) -> None:
        self._vocabulary, rules = vocabulary, vocabulary.normalizer
        self._rare = set(rules.folds(list(rare)))
        self._sorted = sorted(vocabulary.normalized)
        self._by_letters = dict(
            zip(reversed(_letters(vocabulary.normalized)), reversed(vocabulary.words), strict=False)
        )
        ours = Counter(each for word in headwords for each in set(rules.unmarked(word)))
        theirs = Counter("".join(vocabulary.normalized))
        self._foreign = {
            letter
            for letter, uses in ours.items()
            if letter.isalpha() and uses >= _FEWEST_USES * len(headwords)
            if uses / len(headwords) > _FOREIGN_FACTOR * theirs[letter] / len(vocabulary)
        }

    def __call__(self, key: str) -> tuple[str, str]:
        bare = self._vocabulary.normalizer.unmarked(key)
        if " " in key:
            return "are phrases, which do not anchor training", ""
        if key in self._rare or bare in self._rare:
            return "occur, but too seldom for min_count=", ""
        if key[0] in "-=" or key[-1] in "-=":
            return "are affixes or stems, which never stand alone", ""
        if alike := self._by_letters.get(_letters([key])[0]):
            return "occur only with other accents or signs, which spelling= can equate", alike
        if foreign := sorted(self._foreign.intersection(bare)):
            return "have a letter that the text hardly has, which spelling= can equate", foreign[0]
        longer = self._sorted[min(bisect_left(self._sorted, bare), len(self._sorted) - 1)]
        if len(bare) > SHORTEST_STEM and longer.startswith(bare):
            return "occur only as the start of longer words", longer
        return "are not in the text in any form that is known", ""


def _letters(words: list[str]) -> list[str]:
    decomposed = unicodedata.normalize("NFD", " ".join(words))
    return _ACCENT_OR_SIGN.sub("", decomposed).split(" ")
