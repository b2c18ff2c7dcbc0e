"""LIFT, which FieldWorks, WeSay and Lexique Pro export."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.formats import xml
from gri.formats.entries import Entry, Example, Sense, distinct, translations_in
from gri.formats.kinds import Kind
from gri.text.languages import base_language

_UNNAMED = "qaa", "und"  # FieldWorks writes qaa-x-name for a language that has no code
_DATE = re.compile(r"\d{4}")


class Systems(NamedTuple):
    """The writing systems that are read."""

    headwords: str
    glosses: str
    is_reversed: bool  # the glosses are in the source language


def lift_entries(path: str | Path, wanted: xml.Wanted) -> list[Entry]:
    elements = living_entries(xml.read_xml(path, Kind.LIFT))
    systems = writing_systems(elements, wanted, path)
    entries = [_entry(each, systems) for each in elements]
    # FieldWorks gives a variant an entry of its own, which points to the main one.
    places = {each.get(key): at for at, each in enumerate(elements) for key in ("id", "guid")}
    for element, entry in zip(elements, list(entries), strict=True):
        for relation in xml.children(element, "relation") if not entry.senses else ():
            at = places.get(relation.get("ref") or "")
            if at is not None and _traits(relation, "variant-type"):
                variants = distinct([*entries[at].variants, entry.headword])
                entries[at] = entries[at]._replace(variants=variants)
    return (
        [back for each in entries for back in each.reversed()] if systems.is_reversed else entries
    )


def living_entries(root: xml.Element) -> list[xml.Element]:
    entries = xml.children(root, "entry")
    return [entry for entry in entries if not _DATE.match(entry.get("dateDeleted", ""))]


def writing_systems(entries: list[xml.Element], wanted: xml.Wanted, path: str | Path) -> Systems:
    """Of several for one language, such as its spelling and its IPA, the one that is used most."""
    heads = _by_use(
        form for e in entries for unit in xml.children(e, "lexical-unit") for form in unit
    )
    definitions = (form for e in entries for each in xml.named(e, "definition") for form in each)
    senses = (sense for entry in entries for sense in xml.named(entry, "sense", "subsense"))
    glosses = _by_use([*(each for s in senses for each in xml.children(s, "gloss")), *definitions])
    has = f"its headwords are in {', '.join(heads) or 'no language'}, "
    has += f"and its glosses in {', '.join(glosses) or 'none'}"
    if list(wanted) in ([1, 2], [2, 1]):
        source, target, is_reversed = None, None, wanted[0] == 2
    else:
        source, target = (name and str(name) for name in wanted)
        is_reversed = not _find(source, heads) and bool(_find(source, glosses))
        is_reversed |= not source and not _find(target, glosses) and bool(_find(target, heads))
    head, gloss = (target, source) if is_reversed else (source, target)
    found = _find(head, heads)
    if (
        heads
        and not found
        and {base_language(head or "und"), base_language(heads[0])} & {*_UNNAMED}
    ):
        found = heads[0]
    others = [tag for tag in glosses if not xml.is_language(tag, found or "")]
    is_sole = others and not gloss and all(xml.is_language(tag, others[0]) for tag in others)
    glossed = others[0] if is_sole else _find(gloss, glosses)
    if not found or not glossed:
        advice = f"choose two, as in dictionary_columns=[{','.join(heads[:1] + others[:1])}]"
        asked = gloss if found else head
        raise InputError(f"{f'nothing is in {asked}: ' * bool(asked)}{has}; {advice}", path)
    return Systems(found, glossed, is_reversed)


def _find(wanted: object, tags: list[str]) -> str | None:
    name = str(wanted or "").lower()
    if "-" in name and name in tags:
        return name
    return next((tag for tag in tags if name and xml.is_language(tag, name)), None)


def _by_use(forms: Iterable[xml.Element]) -> list[str]:
    uses = Counter(xml.language(form) for form in forms if xml.name(form) and xml.language(form))
    return sorted(uses, key=lambda tag: ("fonipa" in tag or "audio" in tag, -uses[tag]))


def _entry(element: xml.Element, systems: Systems) -> Entry:
    cited = _texts(xml.children(element, "citation"), systems.headwords)
    cited += _texts(xml.children(element, "lexical-unit"), systems.headwords)
    variants = _texts(xml.children(element, "variant"), systems.headwords)
    headword, *others = distinct(cited + variants) if cited else ("",)
    senses = (_sense(each, systems) for each in xml.named(element, "sense", "subsense"))
    fields = (
        (field.get("type", ""), text)
        for field in xml.children(element, "field")
        for text in _texts([field])
    )
    notes = tuple(_texts(xml.children(element, "note")))
    return Entry(headword, (*senses,), (*others,), (), notes, (*fields,), element.sourceline)


def _sense(element: xml.Element, systems: Systems) -> Sense:
    glosses = _texts(xml.children(element, "gloss", "reversal"), systems.glosses)
    definitions = _texts(xml.children(element, "definition"), systems.glosses)
    grammar = xml.children(element, "grammatical-info")
    grammar = grammar or xml.children(element.getparent(), "grammatical-info")
    examples = (
        Example(text, " ".join(_texts(xml.children(each, "translation"), systems.glosses)[:1]))
        for each in xml.children(element, "example")
        for text in _texts([each], systems.headwords)
    )
    return Sense(
        translations_in(glosses, definitions),
        grammar[0].get("value", "") if grammar else "",
        "; ".join(definitions),
        tuple(examples),
        tuple(_texts(xml.children(element, "note"))),
    )


def _texts(elements: list[xml.Element], system: str | None = None) -> list[str]:
    """A gloss is a form itself, and other elements hold a form for each writing system."""
    forms = (form for each in elements for form in xml.children(each, "form") or [each])
    chosen = (form for form in forms if system in (None, xml.language(form)))
    texts = (xml.text(each) for form in chosen for each in xml.children(form, "text"))
    return list(filter(None, texts))


def _traits(element: xml.Element, name: str) -> list[xml.Element]:
    return [trait for trait in xml.children(element, "trait") if trait.get("name") == name]
