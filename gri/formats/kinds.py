"""Telling a file's format by its opening, so that none is ever read as another."""

import re
from enum import StrEnum
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import reading

_OPENING = 8192  # bytes


class Kind(StrEnum):
    """The formats that have a reader. Plain text, tables and JSON Lines have no mark of theirs."""

    LIFT = "LIFT"
    TOOLBOX = "a Toolbox dictionary"
    TEI = "TEI"
    APERTIUM = "an Apertium dictionary"
    TBX = "TBX"
    USFM = "USFM"
    USX = "USX"
    FLEXTEXT = "FLExText"
    ELAN = "an ELAN file"
    TMX = "TMX"


_XML = re.compile(
    r"\s*+((?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>[]*(?:\[.*?\])?\s*>\s*)*+)"
    r"<(?:\w+:)?([A-Za-z][\w.-]*)(\s+[\w:.-]+\s*=|>\s*<[A-Za-z]|\s*/?>)",
    re.DOTALL,
)
_TOKENS = "s", "unk", "bos"  # which open the lines of corpora for language models
_ROOTS = {
    **{"lift": Kind.LIFT, "TEI": Kind.TEI, "TEI.2": Kind.TEI, "usx": Kind.USX, "tmx": Kind.TMX},
    **{"martif": Kind.TBX, "tbx": Kind.TBX, "TBX": Kind.TBX, "ANNOTATION_DOCUMENT": Kind.ELAN},
    **{"languageproject": "a FieldWorks project (export it as LIFT or FLExText)"},
    **{"xliff": "XLIFF", "osis": "OSIS", "XMLBIBLE": "Zefania XML", "xdxf": "XDXF"},
    **{"lift-ranges": "the ranges file of a LIFT export", "mediawiki": "a MediaWiki dump"},
}
# Roots that many formats have, and an element that only this one has.
_INSIDE = {
    "document": ("<interlinear-text", Kind.FLEXTEXT),
    "dictionary": ("<sdef|<alphabet|<section|<pardef", Kind.APERTIUM),
}
_SUFFIXES = {
    **{".doc": "a Word document", ".docx": "a Word document", ".odt": "a text document"},
    **{".epub": "EPUB", ".fwbackup": "a FieldWorks backup (export it as LIFT or FLExText)"},
}
_MARKS = {
    "PDF": r"\A%PDF-",
    "RTF": r"\A\{\\rtf",
    "an SQLite database": r"\ASQLite format 3",
    "a sound file": r"\A(RIFF....WAVE|ID3[\x02-\x04]|OggS\x02|fLaC)",
    "a picture": r"\A(\x89PNG|\xff\xd8\xff|GIF8[79]a)",
    "LaTeX": r"^\\(documentclass|begin\{document\})",
    "an interlinear text from Toolbox": r"\A(?![\s\S]*^\\lx\s)[\s\S]*^\\(tx|mb)\s",
    Kind.TOOLBOX: r"^[ \t]*\\(_sh|lx)\s",
    Kind.USFM: r"\A\s*\\(id [A-Z1-4][A-Z\d]{2}\b|usfm |toc\d |mt\d? )|^\\[cv] +\d",
    "a Praat TextGrid": r'\AFile type = "ooTextFile',
    "CoNLL-U": r"^\d+(\t[^\t\n]+){9}\r?$",
    "a subtitle file": r"\AWEBVTT|\A\s*\d+\s*\n\d\d:\d\d:\d\d[,.]\d+ --> ",
    "a CHAT transcript": r"\A@(UTF8|Begin)\b",
    "a gettext catalogue": r'^msgid ".*\n(".*\n)*msgstr "',
    "a Lingvo DSL dictionary": r'\A#NAME\s+"',
    "StarDict": r"\AStarDict's dict ifo",
    "a lexc lexicon": r"^(LEXICON Root|Multichar_Symbols)\b",
    "a Hunspell affix file": r"^[SP]FX \S+ [YN] \d+\s*$",
}
_MARKER = re.compile(r"\\[A-Za-z]\w*(\s|$)")


def kind_of(path: str | Path) -> str | None:
    """A `Kind`, or the name of a format that has no reader. A pipe is left unread."""
    if not Path(path).is_file():
        return None
    if named := _SUFFIXES.get(Path(path).suffix.lower()):
        return named
    with reading(path, binary=True) as stream:
        # Every mark is ASCII, so this serves for UTF-16 too.
        opening = stream.read(_OPENING).replace(b"\0", b"").decode("latin-1")
    opening = re.sub("\r\n?", "\n", re.sub("^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)", "", opening))
    if (xml := _XML.match(opening)) and (kind := _xml_kind(xml, opening)):
        return kind
    if re.match(r"\s*<\?xml", opening):
        return "XML"
    for name, mark in _MARKS.items():
        if re.search(mark, opening, re.MULTILINE):
            return name
    lines = [line for line in opening.split("\n") if line.strip()]
    is_marked = lines[1:] and 2 * sum(bool(_MARKER.match(line)) for line in lines) > len(lines)
    return Kind.TOOLBOX if is_marked and _MARKER.match(lines[0]) else None


def refusal(kind: str, path: str | Path, use: str, advice: str) -> InputError:
    return InputError(f"this is {kind}, which is not read as {use}; {advice}", path)


def _xml_kind(found: re.Match[str], opening: str) -> str | None:
    """A bare tag that opens a file, such as `<script>`, may be a word."""
    prologue, root, rest = found.groups()
    if root in _INSIDE and re.search(_INSIDE[root][0], opening):
        return _INSIDE[root][1]
    is_document = prologue or (not rest.endswith(">") and root not in _TOKENS)
    return _ROOTS.get(root) or (f"XML with the root <{root}>" if is_document else None)
