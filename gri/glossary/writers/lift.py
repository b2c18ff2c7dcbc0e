"""LIFT 0.13, for FieldWorks: the user's own file as it was, and our entries after theirs."""

import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from lxml import etree

from gri.core.errors import InputError
from gri.core.files import writing
from gri.formats import xml
from gri.formats.kinds import Kind
from gri.formats.lift import Systems, lift_entries, living_entries, writing_systems
from gri.glossary.entries import GENERATOR, Entry, Glossary
from gri.glossary.writers.termbase import named_languages
from gri.text.normalizer import Normalizer

_IDS = uuid.UUID("5b7e1c0a-6d3f-4f0b-9a57-2c1e8d4b6f93")  # the namespace of our entries' ids


def write_lift(path: Path, glossary: Glossary, originals: Sequence[Path] = ()) -> None:
    """What is new about one of the user's entries gets an entry beside it, which they can merge."""
    root, systems = None, Systems(*named_languages(glossary), False)
    held: dict[str, set[str]] = {}
    ours, theirs = Normalizer(glossary.source_lang), Normalizer(glossary.target_lang)
    for original in originals:
        tree = xml.read_xml(original, Kind.LIFT)
        its = _systems(tree, glossary, original)
        if its.is_reversed:
            continue
        for own in lift_entries(original, its[:2]):
            held.setdefault(ours(own.headword), set()).update(map(theirs, own.translations))
        if root is None:
            tags = {xml.language(e): e.get("lang") for e in tree.iterfind(".//*[@lang]")}
            root, systems = tree, Systems(tags[its.headwords], tags[its.glosses], False)
        else:
            root.extend(xml.children(tree, "entry"))
    if root is None:
        root = etree.Element("lift", version="0.13", producer=GENERATOR)
        root.text = "\n"
    taken = {entry.get("guid") for entry in xml.children(root, "entry")}
    for entry in glossary.entries:
        known = held.get(ours(entry.headword))
        senses = [each for each in entry.given if theirs(each) not in (known or ())]
        is_suggested = entry.translation and not entry.given and not known
        if senses or is_suggested or entry.is_edited:
            name = f"{systems.headwords} {systems.glosses} {ours(entry.headword)}"
            while (guid := str(uuid.uuid5(_IDS, name))) in taken:  # an earlier export's, imported
                name += "+"
            taken.add(guid)
            senses += [entry.translation] * bool(is_suggested)
            root.append(_entry(entry, senses, uuid.UUID(guid), systems))
    with writing(path) as draft:
        content = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
        draft.write_bytes(content + b"\n")


def _systems(root: xml.Element, glossary: Glossary, path: Path) -> Systems:
    """If `dictionary_columns=` chose them, the run's languages may be none of the file's."""
    entries = living_entries(root)
    try:
        return writing_systems(entries, (glossary.source_lang, glossary.target_lang), path)
    except InputError as error:
        advice = "name its writing systems with source_lang= and target_lang="
        raise InputError(f"{str(error).rpartition(';')[0]}; {advice}") from None


def _entry(entry: Entry, senses: Sequence[str], guid: uuid.UUID, systems: Systems) -> xml.Element:
    ours, theirs, _ = systems
    element = etree.Element("entry", id=f"gri_{guid}", guid=str(guid))
    _with_form(element, "lexical-unit", ours, entry.headword)
    for form in entry.told_forms:
        if form != entry.headword:
            _with_form(element, "variant", ours, form)
    _with_form(element, "note", theirs, entry.note)
    for name, text in entry.columns.items():
        _with_form(element, "field", theirs, text, type=name)
    for number, translation in enumerate(senses or [""]):
        sense = etree.SubElement(element, "sense", id=str(uuid.uuid5(guid, translation)))
        if entry.part_of_speech:
            etree.SubElement(sense, "grammatical-info", value=xml.writable(entry.part_of_speech))
        if translation:
            _form(sense, "gloss", theirs, translation)
        if not number and entry.example:
            example = _with_form(sense, "example", ours, entry.example)
            _with_form(example, "translation", theirs, entry.target_example * entry.are_aligned)
        if not entry.given and translation:
            _with_form(sense, "note", "en", ". ".join(_suggestion(entry)))
        status = "Confirmed" if entry.given else "Pending"
        etree.SubElement(sense, "trait", name="status", value=status)
    etree.indent(element)
    element.tail = "\n"
    return element


def _suggestion(entry: Entry) -> Iterable[str]:
    yield f"Guessed by gri, with a score of {entry.score:.2f}"
    if entry.alternatives:
        yield f"Other guesses: {'; '.join(entry.alternatives)}"


def _with_form(parent: xml.Element, tag: str, lang: str, text: str, **named: str) -> xml.Element:
    if not text:
        return None
    element = etree.SubElement(
        parent, tag, {key: xml.writable(value) for key, value in named.items()}
    )
    _form(element, "form", lang, text)
    return element


def _form(parent: xml.Element, tag: str, lang: str, text: str) -> None:
    etree.SubElement(etree.SubElement(parent, tag, lang=lang), "text").text = xml.writable(text)
