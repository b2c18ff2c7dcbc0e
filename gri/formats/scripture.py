"""The verses of a Bible, from USFM, USX or a Paratext folder, and joining two Bibles by verse."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from math import inf, log
from pathlib import Path
from statistics import median
from typing import NamedTuple

from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.files import checksum, read_lines
from gri.formats import xml
from gri.formats.kinds import Kind

KINDS = Kind.USFM, Kind.USX
_ASIDES = "note", "figure", "sidebar", "book", "periph"
_ASIDE_STYLES = {"rq", "fm", "pro", "xt", "d", "qa", "qd", "lit", "sts", "rem", "usfm"}
_ASIDE_CATEGORIES = "attribute", "header", "introduction", "sectionpara", "title"  # usfmtc's
_PERIPHERAL = re.compile("FRT|BAK|OTH|INT|CNC|GLO|TDX|NDX|XX[A-G]")
_NUMBERS = re.compile(r"(\d{1,3})\D*?(?:[-–,]\D*(\d{1,3}))?\D*")
_REFERENCE = re.compile(r"(\w[\w ]*?)[ ._](\d{1,3})[:._](\d.*)")
_FEWEST_VERSES = 3  # whose lengths may show a shift
_CLEARLY_BETTER, _FAR_WORSE, _CHANCE = 0.7, 1.5, 0.05  # in mismatches of lengths


class Verse(NamedTuple):
    book: str
    chapter: int
    first: int  # 0 for text that is in no verse
    last: int  # more than `first` if verses are merged
    text: str

    @property
    def reference(self) -> str:
        merged = f"-{self.last}" * (self.last > self.first)
        return f"{self.book} {self.chapter}:{self.first}{merged}".strip()

    @classmethod
    def at(cls, reference: str, text: str) -> "Verse | None":
        """
        >>> Verse.at("Gen 1:2-3", "").reference, Verse.at("7", "")
        ('GEN 1:2-3', None)
        """
        found = _REFERENCE.fullmatch(reference)
        if not found or not (numbers := _span(found[3]))[0]:
            return None
        return cls(found[1].upper(), int(found[2]), *numbers, text)


def read_verses(path: Path, kind: str, encoding: str | None = None) -> list[Verse]:
    """One file's, without markers, notes, headings or introductions. The cache keeps them."""

    def build(folder: Path) -> None:
        root = xml.read_xml(path, kind) if kind == Kind.USX else _parsed(path, encoding)
        walk = _Walk(_book_in_name(path))
        walk.visit(root)
        (folder / "verses.json").write_text(json.dumps(walk.verses()))

    folder = cached("verses", [checksum(path), path.name, encoding, checksum(__file__)], build)
    return list(map(Verse._make, json.loads((folder / "verses.json").read_text())))


def _parsed(path: Path, encoding: str | None) -> xml.Element:
    from usfmtc import USX

    text = "\n".join(line for _, line in read_lines(path, encoding))
    try:
        return USX.fromUsfm(io.StringIO(text + "\n")).getroot()
    except Exception as error:  # it has no error of its own for what it cannot parse
        raise InputError(f"this should be USFM, but cannot be parsed ({error})", path) from None


def _book_in_name(path: Path) -> str:
    """Paratext names a file as 08RUTxyz.SFM."""
    from usfmtc.reference import allbooks

    codes = re.findall("(?=([1-4A-Z][A-Z]{2}))", path.name.upper())
    return next((code for code in codes if code in allbooks), "")


def _span(number: str) -> tuple[int, int]:
    found = _NUMBERS.fullmatch(number)
    return (int(found[1]), max(int(found[1]), int(found[2] or 0))) if found else (0, 0)


class _Walk:
    """Through USX. A verse's number always resumes the text, even after a note that has no end."""

    def __init__(self, book: str) -> None:
        from usfmtc.usfmparser import Grammar

        categories = Grammar.marker_categories.items()
        self._asides = {m for m, kind in categories if kind in _ASIDE_CATEGORIES} | _ASIDE_STYLES
        self._place, self._is_text = (book, 0, 0, 0), True
        self._texts: dict[tuple[str, int, int, int], list[str]] = {}

    def verses(self) -> list[Verse]:
        texts = ((place, " ".join("".join(each).split())) for place, each in self._texts.items())
        return [Verse(*at, text) for at, text in texts if text and not _PERIPHERAL.fullmatch(at[0])]

    def visit(self, element: xml.Element) -> None:
        name, (book, chapter, *_) = xml.name(element), self._place
        if name == "book":
            self._place = element.get("code", book).upper(), 0, 0, 0
        elif name == "chapter" and "number" in element.attrib:
            self._place = book, _span(element.get("number"))[0], 0, 0
        elif name == "verse" and "number" in element.attrib:
            self._place, self._is_text = (book, chapter, *_span(element.get("number"))), True
        before, was_text = self._place, self._is_text or name == "para"
        is_aside = not name or name in _ASIDES or element.get("style") in self._asides
        self._is_text = was_text and not is_aside
        gap = " " * (name in ("para", "cell", "optbreak"))
        self._add(gap + (element.text or ""))
        for child in element:
            self.visit(child)
            self._add(child.tail or "")
        self._add(gap)
        self._is_text = was_text or self._place != before

    def _add(self, text: str) -> None:
        if self._is_text:
            self._texts.setdefault(self._place, []).append(text)


def joined(sources: Iterable[Verse], targets: Iterable[Verse]) -> list[tuple[Verse, Verse]]:
    """The verses that both have. Where either has merged some, the other's are merged too."""
    ours, theirs = _chapters(sources), _chapters(targets)
    books = [{book for book, _ in side} for side in (ours, theirs)]
    if all(len(each) == 1 for each in books) and "" in books[0] | books[1]:  # one has no name
        theirs = {(min(books[0]), chapter): verses for (_, chapter), verses in theirs.items()}
    chapters = [(verses, theirs[place]) for place, verses in ours.items() if place in theirs]
    shifts = [max(v.last for v in one) - max(v.last for v in other) for one, other in chapters]
    alike = (_in_step(*both, 0) for both, shift in zip(chapters, shifts, strict=True) if not shift)
    usual = median([_mismatch(list(pairs)) for pairs in alike] or [inf])
    return [
        pair
        for both, shift in zip(chapters, shifts, strict=True)
        for pair in _best_fit(*both, shift, usual)
    ]


def _best_fit(
    ours: list[Verse], theirs: list[Verse], shift: int, usual: float
) -> list[tuple[Verse, Verse]]:
    """A chapter that ends `shift` verses later may lack some, or be numbered otherwise.

    The Hebrew Bible counts a psalm's title as a verse, and begins some chapters elsewhere. If the
    verses' lengths fit in neither way, it is another chapter.
    """
    pairs = list(_in_step(ours, theirs, 0))
    if not shift or len(pairs) < _FEWEST_VERSES:
        return pairs
    shifted = list(_in_step(ours, theirs, shift))
    pairs = shifted if _mismatch(shifted) < _CLEARLY_BETTER * _mismatch(pairs) else pairs
    return pairs if _mismatch(pairs) <= _FAR_WORSE * usual + _CHANCE else []


def _chapters(verses: Iterable[Verse]) -> dict[tuple[str, int], list[Verse]]:
    """Of a verse that stands twice, as in a copy of a book, the first."""
    chapters: dict[tuple[str, int], dict[tuple[int, int], Verse]] = {}
    for verse in verses:
        if verse.first and verse.text:
            chapters.setdefault(verse[:2], {}).setdefault(verse[2:4], verse)
    return {place: sorted(each.values()) for place, each in chapters.items()}


def _in_step(ours: list[Verse], theirs: list[Verse], shift: int) -> Iterator[tuple[Verse, Verse]]:
    spans = [(verse.first, verse.last, 0, verse) for verse in ours]
    spans += [(verse.first + shift, verse.last + shift, 1, verse) for verse in theirs]
    groups: list[tuple[list[Verse], list[Verse]]] = []
    end = 0
    for first, last, side, verse in sorted(spans):
        if not groups or first > end:
            groups.append(([], []))
        groups[-1][side].append(verse)
        end = max(end, last)
    for one, other in groups:
        if _numbers(one, 0) == _numbers(other, shift):
            yield _merged(one), _merged(other)


def _numbers(verses: list[Verse], shift: int) -> set[int]:
    return {number + shift for verse in verses for number in range(verse.first, verse.last + 1)}


def _merged(verses: list[Verse]) -> Verse:
    text = " ".join(verse.text for verse in verses)
    return verses[0]._replace(last=max(verse.last for verse in verses), text=text)


def _mismatch(pairs: Sequence[tuple[Verse, Verse]]) -> float:
    """Translations keep to one ratio of lengths (Gale and Church, 1993)."""
    if len(pairs) < _FEWEST_VERSES:
        return inf
    ratios = [log(len(one.text) / len(other.text)) for one, other in pairs]
    return sum(abs(ratio - median(ratios)) for ratio in ratios) / len(ratios)
