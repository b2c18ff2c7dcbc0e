"""TBX, for CAT tools: the form of 2008, which more of them read than that of 2019."""

import logging
import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gri.core.files import write_text
from gri.core.printable import printable
from gri.glossary.entries import GENERATOR, Entry, Glossary

log = logging.getLogger(__name__)

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">\n'
)
_UNNAMED = "qaa", "qab"  # ISO 639 keeps these codes for private use
_NOT_XML = re.compile("[\ufffe\uffff]")  # nor are the controls


def write_tbx(path: Path, glossary: Glossary) -> None:
    """A tool offers every term as right, so alternatives that no one has accepted are a note."""
    source, target = glossary.source_lang or _UNNAMED[0], glossary.target_lang or _UNNAMED[1]
    if not (glossary.source_lang and glossary.target_lang):
        message = "Its languages are %s and %s; CAT tools need source_lang= and target_lang="
        log.warning(message, source, target)
    root = Element("martif", {"type": "TBX", "xml:lang": "en"})
    header = SubElement(root, "martifHeader")
    _add(SubElement(SubElement(header, "fileDesc"), "sourceDesc"), "p", GENERATOR)
    _add(SubElement(header, "encodingDesc"), "p", "TBXXCSV02.xcs", type="XCSURI")
    body = SubElement(SubElement(root, "text"), "body")
    for number, entry in enumerate(filter(lambda each: each.translation, glossary.entries), 1):
        _concept(SubElement(body, "termEntry", id=f"c{number}"), entry, source, target)
    indent(root)
    write_text(
        path, _PROLOGUE + printable(_NOT_XML.sub("", tostring(root, encoding="unicode"))) + "\n"
    )


def _concept(concept: Element, entry: Entry, source: str, target: str) -> None:
    terms = entry.given or (entry.translation,)
    notes = {
        "Score": f"{entry.score:.4f}",
        "Alternatives": "; ".join(each for each in entry.alternatives if each not in terms),
        "Count": entry.count,
        "Forms": "; ".join(entry.forms),
    }
    _add(concept, "note", ". ".join(f"{name}: {note}" for name, note in notes.items() if note))
    _term(SubElement(concept, "langSet", {"xml:lang": source}), entry.headword, entry.example)
    section = SubElement(concept, "langSet", {"xml:lang": target})
    for term in terms:
        example = entry.target_example if term == entry.translation else ""
        _term(section, term, example, "finalized" if entry.given else "unprocessed")


def _term(section: Element, term: str, example: str, status: str = "") -> None:
    group = SubElement(section, "tig")
    _add(group, "term", term)
    _add(group, "termNote", status, type="processStatus")
    _add(group, "descrip", example, type="context")


def _add(parent: Element, tag: str, text: str, **attributes: str) -> None:
    if text:
        SubElement(parent, tag, attributes).text = text
