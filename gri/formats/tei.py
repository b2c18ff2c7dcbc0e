"""Dictionaries in TEI, as FreeDict writes them."""

from pathlib import Path

from gri.core.errors import InputError
from gri.formats import xml
from gri.formats.entries import Entry, Example, Sense, distinct, listed, translations_in
from gri.formats.kinds import Kind

_TRANSLATION = "trans", "translation", "translationEquivalent"
_INFLECTED = "infl", "inflected", "plur", "plural", "plural-form"
_ASIDES = "note", "usg", "gramGrp", "gen", "lbl"


def tei_entries(path: str | Path, target: str | None) -> list[Entry]:
    """Translations that are marked as in another language than the `target` are left out."""
    elements = xml.named(xml.read_xml(path, Kind.TEI), "entry", "re")
    if not elements:
        raise InputError("this TEI file is no dictionary, as it has no <entry>", path)
    tags = {xml.language(cit) for each in elements for cit in _translations(each, None)} - {""}
    if target and tags and not any(xml.is_language(tag, target) for tag in tags):
        cause = (
            f"nothing is in language {target}; its translations are in {', '.join(sorted(tags))}"
        )
        raise InputError(cause, path)
    return [_entry(each, target) for each in elements]


def _entry(element: xml.Element, target: str | None) -> Entry:
    spellings = [orth for form in xml.children(element, "form") for orth in xml.named(form, "orth")]
    inflected = [
        orth
        for orth in spellings
        if {orth.get("type"), orth.getparent().get("type")} & {*_INFLECTED}
    ]
    cited = listed(xml.text(orth, _ASIDES) for orth in spellings if orth not in inflected)
    pointers = (each for each in xml.children(element, "xr") if each.get("type") in _INFLECTED)
    forms = [*inflected, *(ref for each in pointers for ref in xml.children(each, "ref"))]
    own = [each for each in xml.named(element, "sense") if _owner(each) is element]
    senses = (_sense(each, target) for each in own or [element])
    return Entry(
        cited[0] if cited else "",
        tuple(sense for sense in senses if sense.translations),
        cited[1:],
        listed(map(xml.text, forms)),
        distinct(map(xml.text, xml.children(element, "note"))) if own else (),
        line=element.sourceline,
    )


def _owner(sense: xml.Element) -> xml.Element:
    return next(sense.iterancestors("{*}entry", "{*}re"))


def _sense(element: xml.Element, target: str | None) -> Sense:
    """Where a sense has translations, its `def` explains the headword, in any language."""
    cits = [cit for cit in _translations(element, target) if cit.getparent() is element]
    words = [xml.text(each, _ASIDES) for cit in cits for each in _quotes(cit)]
    definitions = [xml.text(each, _ASIDES) for each in xml.children(element, "def")]
    # FreeDict defines a plural in a note, as `Plural of ufagio: broom`.
    notes = (note for note in xml.children(element, "note") if note.get("type") == "def")
    definitions = definitions or [xml.text(note).rpartition(":")[2].strip() for note in notes]
    is_translated = any(cit.getparent() is element for cit in _translations(element, None))
    is_a_nested_note = xml.name(element.getparent()) == "sense" and bool(
        _translations(element.getparent(), None)
    )
    examples = (
        Example(
            xml.text(quote),
            " ".join(xml.text(q) for cit in _translations(each, target)[:1] for q in _quotes(cit)),
        )
        for each in xml.children(element, "cit")
        if each.get("type") in ("example", "eg")
        for quote in _quotes(each)
    )
    return Sense(
        listed(words) if is_translated or is_a_nested_note else translations_in((), definitions),
        _part_of_speech(element),
        "; ".join(distinct(definitions)),
        tuple(examples),
        distinct(map(xml.text, xml.children(element, "note", "usg"))),
    )


def _translations(element: xml.Element, target: str | None) -> list[xml.Element]:
    return [
        each
        for each in xml.named(element, "cit", "trans")
        if each is not element and each.get("type", "trans") in _TRANSLATION
        if not (target and xml.language(each)) or xml.is_language(xml.language(each), target)
    ]


def _quotes(cit: xml.Element) -> list[xml.Element]:
    forms = (orth for form in xml.children(cit, "form") for orth in xml.children(form, "orth"))
    return [*xml.children(cit, "quote", "tr"), *forms]


def _part_of_speech(sense: xml.Element) -> str:
    for element in (sense, *sense.iterancestors("{*}sense", "{*}hom", "{*}entry", "{*}re")):
        holders = [element, *xml.children(element, "form")]
        groups = (group for each in holders for group in xml.children(each, "gramGrp"))
        grammar = (each for group in groups for each in xml.children(group, "pos", "gram"))
        if parts := [xml.text(each) for each in grammar if each.get("type", "pos") == "pos"]:
            return ", ".join(parts)
    return ""
