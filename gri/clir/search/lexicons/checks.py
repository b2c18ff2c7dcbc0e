"""Whether a lexicon, as it was read, leads from the queries' language to the documents'."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from gri.clir.search.index import Index
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_SAMPLE_WORDS = 5000  # spread over a lexicon or an index, to see its scripts
_SHOWN_PAIRS = 3
_KANA = ("HIRAGANA", "KATAKANA")  # one writing system with Han
# Names and loans give even the wrong language a few words in the documents' script.
_FEW = 0.2
# A script with a smaller share of the index's terms is a quotation, and not the language.
_LEAST_SCRIPT_SHARE = 0.02


def check_lexicon(
    pairs: Mapping[str, str],
    queried: Sequence[tuple[str, Sequence[str]]],
    index: Index,
    path: Path | None,
) -> None:
    """`pairs` has each entry's first translation, and `queried` each query word's, if any."""
    known = [translations for _, translations in queried if translations]
    if 2 * len(known) < len(queried) and _is_reversed(pairs, queried, len(known), index):
        cause = "the columns are the wrong way round: the topics' language must come first"
        raise InputError(f"{cause}; dictionary_columns=[2,1] swaps them", path)
    if any(index.documents_with(each) for translations in known for each in translations):
        return
    shown = "; ".join(f"{s} → {t}" for s, t in islice(pairs.items(), _SHOWN_PAIRS))
    advice = f"Its first pairs were read as: {shown}. dictionary_columns= chooses other columns"
    if _is_in_another_script(pairs.values(), index):
        raise InputError(f"its translations are not in the documents' script. {advice}", path)
    if known:
        log.warning("%s: no document holds any translation of a query word. %s", path, advice)
    else:
        log.warning("The lexicon knows no query word. Is it for another language? %s", advice)


def _is_reversed(
    pairs: Mapping[str, str], queried: Sequence[tuple[str, object]], known: int, index: Index
) -> bool:
    """Whether its sources match the documents, and its targets the queries."""
    targets = set(pairs.values())
    if sum(word in targets for word, _ in queried) <= 2 * known:
        return False
    held = [sum(map(bool, map(index.documents_with, _sample(side)))) for side in (pairs, targets)]
    return held[0] > 2 * held[1]


def _is_in_another_script(targets: Collection[str], index: Index) -> bool:
    counts = Counter(_scripts(_sample(index.terms)))
    theirs = {script for script, n in counts.items() if n >= _LEAST_SCRIPT_SHARE * counts.total()}
    ours = _scripts(_sample(targets))
    return bool(theirs) and sum(script in theirs for script in ours) < _FEW * len(ours)


def _sample(words: Collection[str]) -> list[str]:
    return sorted(words)[:: len(words) // _SAMPLE_WORDS + 1]


def _scripts(words: Iterable[str]) -> list[str]:
    """That of each word's first letter, as its Unicode name opens."""
    letters = (next(filter(str.isalpha, word), None) for word in words)
    names = (unicodedata.name(letter, "").partition(" ")[0] for letter in letters if letter)
    return ["CJK" if name in _KANA else name for name in names]
