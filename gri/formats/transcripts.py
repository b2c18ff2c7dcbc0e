"""Transcribed and translated sentences: FLExText from FieldWorks, ELAN's files, and TMX."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.formats import xml
from gri.formats.kinds import Kind
from gri.text.languages import is_known

log = logging.getLogger(__name__)

_CODES = "bpt", "ept", "it", "ph", "ut"  # TMX's inline formatting
_OPENS = re.compile(r"[(\[{“‘«‹¿¡]+")
_WORD_OF_NAME = re.compile(r"[A-Za-z][a-z]*")
# Words in the name or the type of a tier.
_TRANSCRIPTION = re.compile(r"tx|txt|text|orth\w*|transcri\w*|utterances?|sentences?|po|speech")
_OTHER_TIER = re.compile(
    r"ref|id|segnum|title|notes?|nt|comments?|f[ten]|fte|free|transl\w*|trans|gl\w*|ge|lit|mb"
    r"|morph\w*|words?|pos|ps|lemma|gest\w*|ipa|phon\w*|stimulus"
)


class Sentence(NamedTuple):
    line: int
    texts: dict[str, str]  # by language; of FLExText, the text itself is first


def tmx_sentences(path: Path) -> list[Sentence]:
    return [
        Sentence(
            unit.sourceline,
            {
                xml.language(variant): xml.text(segment, _CODES)
                for variant in xml.children(unit, "tuv")
                for segment in xml.children(variant, "seg")
            },
        )
        for unit in xml.named(xml.read_xml(path, Kind.TMX), "tu")
    ]


def flextext_sentences(path: Path) -> list[Sentence]:
    """Each phrase with its free translations. FieldWorks before version 7 calls it a word."""
    sentences = []
    for phrases in xml.named(xml.read_xml(path, Kind.FLEXTEXT), "phrases"):
        for phrase in xml.children(phrases, "phrase", "word"):
            texts = _from_words(phrase) | _items(phrase, "txt")
            free = _items(phrase, "lit") | _items(phrase, "gls")
            sentences.append(Sentence(phrase.sourceline, texts | free | texts if texts else {}))
    return sentences


def _items(element: xml.Element, *types: str) -> dict[str, str]:
    items = (item for item in xml.children(element, "item") if item.get("type") in types)
    return {xml.language(item): text for item in items if (text := xml.text(item))}


def _from_words(phrase: xml.Element) -> dict[str, str]:
    """A closing mark follows its word with no space, and an opening one leads it."""
    words = (word for each in xml.children(phrase, "words") for word in xml.children(each, "word"))
    texts: dict[str, str] = {}
    for word in words:
        marks = _items(word, "punct")
        for tag, text in (marks | _items(word, "txt")).items():
            is_opening = tag in marks and _OPENS.fullmatch(text)
            before = texts.get(tag, "")
            before = before.rstrip() if tag in marks and not is_opening else before
            texts[tag] = before + text + " " * (not is_opening)
    return {tag: text.strip() for tag, text in texts.items()}


def flextext_lines(path: Path, lang: str | None) -> list[str]:
    """The text itself, unless only its translations are in `lang`."""
    sentences = [each.texts for each in flextext_sentences(path) if each.texts]
    tags = list(dict.fromkeys(tag for each in sentences for tag in each))
    tag = next((each for each in tags if lang and xml.is_language(each, lang)), "".join(tags[:1]))
    return [each[tag] for each in sentences if tag in each]


class _Tier(NamedTuple):
    name: str
    kind: str  # its linguistic type
    language: str
    is_subdivided: bool  # into words or morphemes
    annotations: list[tuple[int, str]]  # the place in time of each, and its text

    @property
    def role(self) -> str:
        """Its name, without its speaker's."""
        return self.name.partition("@")[0]

    def is_called(self, names: re.Pattern[str]) -> bool:
        words = _WORD_OF_NAME.findall(f"{self.role} {self.kind}")
        return any(names.fullmatch(word.lower()) for word in words)


def elan_lines(path: Path, lang: str | None, wanted: str | None) -> list[str]:
    """What all speakers say, in order of time. `wanted` is the name or the type of their tiers."""
    tiers = [tier for tier in _tiers(xml.read_xml(path, Kind.ELAN)) if tier.annotations]
    chosen = [tier for tier in tiers if wanted in (tier.name, tier.role, tier.kind)]
    if tiers and not (chosen := chosen if wanted else _transcriptions(tiers, lang)):
        samples = {tier.role: tier.annotations[0][1][:24] for tier in tiers}
        listed = ", ".join(f"{role} '{sample}'" for role, sample in samples.items())
        cause = f"no tier is named {wanted}" if wanted else "no tier is known to hold the text"
        raise InputError(f"{cause}; give text_field=, one of {listed}", path)
    names = ", ".join(dict.fromkeys(tier.role for tier in chosen))
    log.debug("%s: reading the tiers %s", path.name, names)
    said = sorted((each for tier in chosen for each in tier.annotations), key=lambda each: each[0])
    return [text for _, text in said]


def _transcriptions(tiers: list[_Tier], lang: str | None) -> list[_Tier]:
    """Whole utterances: by their language, else by the tier's name, else all that are no other."""
    whole = [tier for tier in tiers if not tier.is_subdivided]
    plain = [tier for tier in whole if not tier.is_called(_OTHER_TIER)]
    if lang and (own := [t for t in whole if t.language and xml.is_language(t.language, lang)]):
        plain = [tier for tier in own if tier in plain] or own
    elif lang and is_known(lang):
        plain = [tier for tier in plain if not is_known(tier.language)]
    plain = [tier for tier in plain if tier.is_called(_TRANSCRIPTION)] or plain
    return plain if len({tier.kind for tier in plain}) == 1 else []


def _tiers(root: xml.Element) -> list[_Tier]:
    slots = {slot.get("TIME_SLOT_ID"): n for n, slot in enumerate(xml.named(root, "TIME_SLOT"))}
    kinds = {
        each.get("LINGUISTIC_TYPE_ID"): each.get("CONSTRAINTS", "")
        for each in xml.children(root, "LINGUISTIC_TYPE")
    }
    names = "ALIGNABLE_ANNOTATION", "REF_ANNOTATION"
    annotations = {each.get("ANNOTATION_ID"): each for each in xml.named(root, *names)}
    elements = {each.get("TIER_ID"): each for each in xml.children(root, "TIER")}

    def ancestors(
        element: xml.Element, key: str, known: dict[str, xml.Element]
    ) -> list[xml.Element]:
        line = [element]
        while (parent := known.get(line[-1].get(key, ""))) is not None and parent not in line:
            line.append(parent)
        return line

    def tier(element: xml.Element) -> _Tier:
        types = [
            each.get("LINGUISTIC_TYPE_REF", "")
            for each in ancestors(element, "PARENT_REF", elements)
        ]
        said = (
            (
                slots.get(
                    ancestors(each, "ANNOTATION_REF", annotations)[-1].get("TIME_SLOT_REF1"), 0
                ),
                text,
            )
            for each in xml.named(element, *names)
            if (text := xml.text(each))
        )
        is_subdivided = any("Subdivision" in kinds.get(each, "") for each in types)
        language = element.get("LANG_REF", "").lower()
        return _Tier(element.get("TIER_ID", ""), types[0], language, is_subdivided, list(said))

    return list(map(tier, elements.values()))
