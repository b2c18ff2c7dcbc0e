"""Cutting text that has no spaces: longest match against a dictionary, or SudachiPy."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import regex
from marisa_trie import Trie

from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.core.files import read_lines
from gri.formats import edict
from gri.formats.rows import read_rows
from gri.formats.workbooks import is_workbook
from gri.text.normalizer import Normalizer
from gri.text.tokens import MAX_TOKEN_LENGTH

log = logging.getLogger(__name__)

_BETWEEN_CELLS = r'[\s",;|]'
_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(f"[{_SCRIPTS}]+")
_STRETCH = regex.compile(f"[{_SCRIPTS}]+|[^{_SCRIPTS}]+")
_HIRAGANA = regex.compile(r"[\p{Hiragana}ー]+")
_SUDACHI_CHARACTERS = 10_000  # it refuses more than 49,149 bytes at a time


def read_terms(
    path: Path, encoding: str | None = None, normalizer: Normalizer | None = None
) -> list[str]:
    """EDICT's headwords, or the first column of a word list."""
    normalizer = normalizer or Normalizer()
    if edict.is_edict(path):
        return sorted(filter(UNSPACED.fullmatch, edict.headwords(path, normalizer.version)))
    if is_workbook(path):
        lines = [(number, " ".join(cells)) for number, cells in read_rows(path, "\t")]
    else:
        lines = list(read_lines(path, encoding))
    firsts = {
        n: normalizer(regex.split(_BETWEEN_CELLS, line.strip(' \t",;|'))[0]) for n, line in lines
    }
    skipped = [n for n, word in firsts.items() if word[:1] != "#" and not UNSPACED.fullmatch(word)]
    if not (terms := sorted(set(filter(UNSPACED.fullmatch, firsts.values())))):
        raise InputError("there is no Japanese, Chinese or Thai word in the first column", path)
    if skipped:
        cause = "rows skipped, whose first word is not all in a script without spaces"
        log.warning("%s: %d %s (the first on line %d)", path, len(skipped), cause, skipped[0])
    return terms


class LongestMatch:
    """The paper's segmentation. A run of Latin letters or digits is always one word."""

    def __init__(self, words: Iterable[str]) -> None:
        self._trie = Trie(words)

    def phrases(self, text: str) -> list[list[str]]:
        """The words of a text without punctuation, in runs of adjacent ones.

        An unknown string is a word too, unless it is all hiragana, which ends the run.
        """
        phrases: list[list[str]] = [[]]
        for word in self.split(text):
            if _HIRAGANA.fullmatch(word) and word not in self._trie:
                phrases.append([])
            else:
                phrases[-1].append(word)
        return phrases

    def split(self, text: str, longest: int = MAX_TOKEN_LENGTH) -> Iterator[str]:
        for stretch in _STRETCH.findall(text):
            unknown_from = position = 0
            end = len(stretch) if UNSPACED.match(stretch) else 0
            while position < end:
                if known := self._trie.prefixes(stretch[position : position + longest]):
                    if unknown_from < position:
                        yield stretch[unknown_from:position]
                    yield known[-1]
                    unknown_from = position = position + len(known[-1])
                else:
                    position += 1
            if unknown_from < len(stretch):
                yield stretch[unknown_from:]

    def components(self, word: str) -> list[str]:
        """The known words that a known compound is made of, or the word itself."""
        parts = list(self.split(word, longest=len(word) - 1))
        is_compound = len(parts) < len(word) and all(part in self._trie for part in parts)
        return parts if is_compound else [word]


def sudachi_words(text: str, shortest: bool = False) -> list[str]:
    """SudachiPy's words in dictionary form, without particles and auxiliaries."""
    tokenizer = _sudachi("A" if shortest else "C")
    return [
        morpheme.dictionary_form().lower()
        for start in range(0, len(text), _SUDACHI_CHARACTERS)
        for morpheme in tokenizer.tokenize(text[start : start + _SUDACHI_CHARACTERS])
        if morpheme.part_of_speech()[0] not in ("助詞", "助動詞", "補助記号", "空白")
    ]


@cache
def _sudachi(mode: str) -> Any:
    try:
        from sudachipy import Dictionary

        return Dictionary().tokenizer(mode)
    except ImportError:
        raise missing_extra("tokens=sudachi", "japanese") from None
