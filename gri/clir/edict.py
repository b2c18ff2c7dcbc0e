"""EDICT, the Japanese-English dictionary: headwords to index by, and glosses to translate by."""

import re
from collections.abc import Iterator
from pathlib import Path

from gri.text.files import read_lines, reading
from gri.text.tokens import normalize

_REMARK = re.compile(r"\([^()]*\)|\{[^{}]*\}")
_KANA = re.compile("[ぁ-ヿ]")
_EUC_OPENING = "　？？？".encode("euc-jp")


def is_edict(path: Path) -> bool:
    return b" /EDICT" in _opening(path)


def headwords(path: Path) -> set[str]:
    """All but lone kana: the paper's rule drops particles by not finding them in the dictionary."""
    return {word for words, _ in _entries(path) for word in words if not _KANA.fullmatch(word)}


def translations(path: Path, into_japanese: bool) -> dict[str, list[str]]:
    """Each word's translations: common words first, then those whose first gloss it is."""
    ranked: dict[str, list[tuple[bool, int, str]]] = {}
    for words, glosses in _entries(path):
        rare = "(P)" not in glosses
        plain = _REMARK.sub("", _REMARK.sub("", glosses))  # remarks nest one deep
        for place, gloss in enumerate(plain.split("/")):
            english = normalize(gloss).strip().removeprefix("to ")
            if not english or english.startswith("entl") or (into_japanese and " " in english):
                continue
            for japanese in words:
                source, target = (english, japanese) if into_japanese else (japanese, english)
                ranked.setdefault(source, []).append((rare, place, target))
    return {
        source: list(dict.fromkeys(target for *_, target in sorted(targets)))
        for source, targets in ranked.items()
    }


def _entries(path: Path) -> Iterator[tuple[list[str], str]]:
    """Lines are `word;variant [reading] /(remarks) gloss/gloss/`, in EUC-JP unless converted."""
    lines = read_lines(path, "euc-jp" if _opening(path).startswith(_EUC_OPENING) else None)
    next(lines)
    for _, line in lines:
        head, _, glosses = line.partition(" /")
        words = normalize(_REMARK.sub("", head.partition(" [")[0]))
        yield words.split(";"), glosses


def _opening(path: Path) -> bytes:
    with reading(path, binary=True) as stream:
        return stream.read(32)
