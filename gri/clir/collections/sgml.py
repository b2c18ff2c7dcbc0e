"""The tagged text of TREC, CLEF and NTCIR, which no XML parser accepts."""

import html
import re
from collections.abc import Iterator

from gri.clir.collections.lines import CollectionFile

_TAG = re.compile(r"<(/?)([a-z][\w:.-]*)(?:\s[^<>]*=[^<>]*|\s*/?)>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^>]*>")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
# Only with its semicolon: `R&D` and `this&notes` are plain text.
_ENTITY = re.compile(r"&#?\w+;")
_ID_ATTRIBUTE = re.compile(r"""\b(?:id|number|docno)\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)


def records(file: CollectionFile, tags: str) -> Iterator[tuple[int, str | None, str]]:
    """Each record that one of `tags` (a pattern) opens: its line, its id attribute, its body."""
    boundary = re.compile(rf"<(/?)(?:{tags})(\s[^<>]*)?>", re.IGNORECASE)
    start, name, body = 0, None, list[str]()
    for number, line in file.lines:
        position = 0
        for tag in boundary.finditer(line):
            if start:
                yield start, name, "\n".join([*body, line[position : tag.start()]])
            attribute = _ID_ATTRIBUTE.search(tag[2] or "")
            start, name, body = 0 if tag[1] else number, attribute and attribute[1], []
            position = tag.end()
        if start:
            body.append(line[position:])
        elif _MARKUP.sub("", line[position:]).strip():
            file.remark("skipped, as it is outside every record", number)
    if start:
        file.remark("the last record is not closed; is the file cut off?", start)
        yield start, name, "\n".join(body)


def fields(body: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text with the lower-case tag that opens it, or "" after a closing tag."""
    first, *parts = _TAG.split(_COMMENT.sub(" ", body).replace("<![CDATA[", ""))
    stretches = zip(["/", *parts[::3]], ["", *parts[1::3]], [first, *parts[2::3]], strict=True)
    for closing, tag, text in stretches:
        if text := text.replace("]]>", "").strip():
            yield "" if closing else tag.lower(), _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    """A collection's own entities, such as TREC's `&hyph;`, separate words."""
    character = html.unescape(entity[0].replace("&AMP;", "&amp;"))
    return character if len(character) <= 2 else " "
