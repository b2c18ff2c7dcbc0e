"""TBX, for CAT tools: the form of 2008, which more of them read than that of 2019."""

import logging
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gri.core.cache import fingerprint
from gri.core.files import write_text
from gri.formats.xml import writable
from gri.glossary.entries import GENERATOR, Entry, Glossary

log = logging.getLogger(__name__)

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">\n'
)
_UNNAMED = "qaa", "qab"  # ISO 639 keeps these codes for private use


def write_tbx(path: Path, glossary: Glossary) -> None:
    """A tool offers every term as right, so alternatives that no one has accepted are a note."""
    source, target = named_languages(glossary)
    root = Element("martif", {"type": "TBX", "xml:lang": "en"})
    header = SubElement(root, "martifHeader")
    _add(SubElement(SubElement(header, "fileDesc"), "sourceDesc"), "p", GENERATOR)
    _add(SubElement(header, "encodingDesc"), "p", "TBXXCSV02.xcs", type="XCSURI")
    body = SubElement(SubElement(root, "text"), "body")
    for entry in filter(lambda each: each.translation, glossary.entries):
        # Weblate knows a term by its id, which must therefore outlast a new order.
        name = f"c{fingerprint(entry.headword)}"
        _concept(SubElement(body, "termEntry", id=name), entry, source, target)
    indent(root)
    write_text(path, _PROLOGUE + writable(tostring(root, encoding="unicode")) + "\n")


def named_languages(glossary: Glossary) -> tuple[str, str]:
    source, target = glossary.source_lang or _UNNAMED[0], glossary.target_lang or _UNNAMED[1]
    if not (glossary.source_lang and glossary.target_lang):
        message = "Its languages are %s and %s; other programs need source_lang= and target_lang="
        log.warning(message, source, target)
    return source, target


def _concept(concept: Element, entry: Entry, source: str, target: str) -> None:
    notes = {
        "Origin": entry.origin,
        "Score": f"{entry.score:.4f}",
        "Alternatives": "; ".join(entry.alternatives),
        "Count": entry.count,
        "Forms": "; ".join(entry.forms),
        "Note": entry.note,
        **entry.columns,
    }
    note = ". ".join(f"{name}: {text}" for name, text in notes.items() if text)
    _add(concept, "note", note, **{"from": "developer"})  # or Weblate does not show it
    ours, theirs = (SubElement(concept, "langSet", {"xml:lang": tag}) for tag in (source, target))
    _term(ours, entry.headword, entry.example, "partOfSpeech", entry.part_of_speech)
    for term in entry.given or (entry.translation,):
        example = entry.target_example if term == entry.translation else ""
        _term(theirs, term, example, "processStatus", "finalized" if entry.given else "unprocessed")


def _term(section: Element, term: str, example: str, kind: str, note: str) -> None:
    group = SubElement(section, "tig")
    _add(group, "term", term)
    _add(group, "termNote", note, type=kind)
    _add(group, "descrip", example, type="context")


def _add(parent: Element, tag: str, text: str, **attributes: str) -> None:
    if text:
        SubElement(parent, tag, attributes).text = text
