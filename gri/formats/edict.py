"""EDICT, the Japanese-English dictionary: headwords to index by, and glosses to translate by."""

import re
from collections.abc import Iterator
from pathlib import Path

from gri.core.files import read_lines, reading
from gri.text.normalizer import VERSION, Normalizer

LONGEST_PHRASE = 3  # words; a longer gloss is an explanation

_REMARK = re.compile(r"\([^()]*\)|\{[^{}]*\}")
_KANA = re.compile("[ぁ-ヿ]")
_KATAKANA_READING = re.compile(r"\[([ァ-ー]+)\]")
_EUC_OPENING = "　？？？".encode("euc-jp")
# Japanese has particles for these, or nothing, and EDICT lists them only by accident.
_FUNCTION_WORDS = frozenset(
    "a an the this that these those and or but if than as so"  # noqa: SIM905
    " of in on at by for from to into with about after over up out off"
    " is are was were be been being has have had do does did will would can could should not"
    " i you he she it we they me him her them my your his its our their"
    " who which what".split()
)


def is_edict(path: Path) -> bool:
    return b" /EDICT" in _opening(path)


def headwords(path: Path, normalization: int = VERSION) -> set[str]:
    """All but lone kana: the paper's rule drops particles by not finding them in the dictionary."""
    entries = _entries(path, normalization)
    return {word for words, _ in entries for word in words if not _KANA.fullmatch(word)}


def translations(
    path: Path, into_japanese: bool, normalization: int = VERSION
) -> dict[str, list[str]]:
    """Each word's or phrase's translations: common words first, then those whose first gloss it is.

    English function words have an empty list.
    """
    ranked: dict[str, list[tuple[bool, int, str]]] = {}
    normalize = Normalizer("en", normalization)
    for words, glosses in _entries(path, normalization):
        rare = "(P)" not in glosses
        plain = _REMARK.sub("", _REMARK.sub("", glosses))  # remarks nest one deep
        for place, gloss in enumerate(plain.split("/")):
            english = normalize(gloss).strip().removeprefix("to ")
            if (
                not english
                or english.startswith("entl")
                or (into_japanese and not _is_term(english))
            ):
                continue
            for japanese in words:
                source, target = (english, japanese) if into_japanese else (japanese, english)
                ranked.setdefault(source, []).append((rare, place, target))
    if into_japanese:
        ranked |= {word: [] for word in _FUNCTION_WORDS}
    return {
        source: list(dict.fromkeys(target for *_, target in sorted(targets)))
        for source, targets in ranked.items()
    }


def _is_term(english: str) -> bool:
    """A word or a short phrase, and not an explanation."""
    words = english.split()
    return len(words) <= LONGEST_PHRASE and _FUNCTION_WORDS.isdisjoint((words[0], words[-1]))


def _entries(path: Path, normalization: int) -> Iterator[tuple[list[str], str]]:
    """Lines are `word;variant [reading] /(remarks) gloss/gloss/`, in EUC-JP unless converted."""
    lines = read_lines(path, "euc-jp" if _opening(path).startswith(_EUC_OPENING) else None)
    next(lines)
    normalize = Normalizer("ja", normalization)
    for _, line in lines:
        head, _, glosses = line.partition(" /")
        words = normalize(_REMARK.sub("", head.partition(" [")[0]))
        # (uk) is "usually in kana": no newspaper writes Indonesia as 印度尼西亜.
        readings = _KATAKANA_READING.findall(head) if "(uk)" in glosses else []
        yield [*readings, *words.split(";")], glosses


def _opening(path: Path) -> bytes:
    with reading(path, binary=True) as stream:
        return stream.read(32)
