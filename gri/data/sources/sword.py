"""The text of a Bible that is packed as a SWORD module."""

import html
import re
import struct
import zlib
from collections.abc import Iterator

from gri.data.sources.archives import Members

WORLD_ENGLISH_BIBLE = "https://ebible.org/sword/zip/engweb2025eb.zip"
_MARKUP = re.compile(r"<note\b.*?</note>|<[^>]*>", re.DOTALL)
_STRAY_SPACE = re.compile(r" (?=[,.;:!?’”)])|(?<=[¿¡‘“(]) ")  # where markup stood
_CHAPTER = re.compile(r'<chapter [^>]*osisID="([^"]+)"')
_BOOK = re.compile(r'<div [^>]*osisID="[^>]*type="book"')


def text(module: Members) -> str:
    """A verse on each line. What comes before the first chapter is a preface."""
    passages = list(_passages(module))
    first = next((at for at, each in enumerate(passages) if _CHAPTER.search(each)), 0)
    return "".join(map(_line, passages[first:]))


def chapters(module: Members) -> dict[str, list[str]]:
    """The verses of each chapter, under a name such as Gen.1."""
    found: dict[str, list[str]] = {}
    verses: list[str] = []
    for passage in _passages(module):
        if chapter := _CHAPTER.search(passage):
            verses = found[chapter[1]] = []
        elif _BOOK.search(passage):
            verses = []  # its title is no verse of the chapter before
        elif line := _line(passage):
            verses.append(line)
    return found


def _line(passage: str) -> str:
    """Without footnotes or markup, and empty if nothing else is there."""
    verse = passage.partition("<chapter eID")[0]  # a glossary may follow the last
    line = " ".join(html.unescape(_MARKUP.sub(" ", verse)).split())
    return _STRAY_SPACE.sub("", line) + "\n" if line else ""


def _passages(module: Members) -> Iterator[str]:
    """The verses and headings of a SWORD zText module, in OSIS markup."""
    for testament in ("ot", "nt"):
        packed = module[f"{testament}.bzz"]
        books = [
            zlib.decompress(packed[start : start + size]) if size else b""
            for start, size, _ in struct.iter_unpack("<III", module[f"{testament}.bzs"])
        ]
        # Verses that are translated as one share their place in the index.
        for book, start, size in dict.fromkeys(
            struct.iter_unpack("<IIH", module[f"{testament}.bzv"])
        ):
            if size:
                yield books[book][start : start + size].decode(errors="ignore")
