"""Apertium's bilingual dictionaries."""

from pathlib import Path

from gri.core.errors import InputError
from gri.formats import xml
from gri.formats.entries import Entry, Sense
from gri.formats.kinds import Kind


def apertium_entries(path: str | Path, is_reversed: bool) -> list[Entry]:
    """From left to right, unless `is_reversed`. Patterns and switched-off entries have no words."""
    sections = xml.named(xml.read_xml(path, Kind.APERTIUM), "section")
    elements = [each for section in sections for each in xml.children(section, "e")]
    if 2 * sum("lm" in each.attrib for each in elements) > len(elements):
        raise InputError("this is a monolingual dictionary; give that of a language pair", path)
    ours, theirs, other_way = ("r", "l", "LR") if is_reversed else ("l", "r", "RL")
    entries = []
    for each in elements:
        if each.get("i") != "yes" and each.get("r") != other_way and not xml.named(each, "re"):
            (word, part), (translation, _) = _side(each, ours), _side(each, theirs)
            senses = (Sense((translation,), part),) if translation else ()
            entries.append(Entry(word, senses, line=each.sourceline))
    return entries


def _side(entry: xml.Element, side: str) -> tuple[str, str]:
    """Its word, and its first tag. What is in <i> is on both sides."""
    parts, text = xml.named(entry, side, "i", "ig"), ""
    for part in parts:
        for each in part.iter():
            is_gap = xml.name(each) in ("b", "j")
            text += " " if is_gap else (each.text or "") * bool(xml.name(each))
            text += (each.tail or "") * (each is not part)
    tags = [tag.get("n", "") for part in parts for tag in xml.named(part, "s")]
    return " ".join(text.split()), "".join(tags[:1])
