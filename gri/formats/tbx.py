"""TermBase eXchange (ISO 30042), the 2008 and the 2019 form, and TBX-Min."""

import re
from pathlib import Path

from gri.formats import xml
from gri.formats.kinds import Kind
from gri.formats.word_lists import every_pair
from gri.formats.workbooks import Row

# A term's status is a note in the DCA style, and an element of its own in DCT and TBX-Min.
_STATUSES = "termNote", "administrativeStatus", "normativeAuthorization", "termStatus"
_WITHDRAWN = re.compile(
    r"\s*(deprecated|superseded|forbidden|obsolete|not[ _-]?recommended)", re.IGNORECASE
)

_Concept = dict[str, list[str]]  # the terms of each language


def tbx_rows(path: str | Path, wanted: xml.Wanted) -> list[Row]:
    """Each concept's number, with each of its source terms beside each of its target terms.

    A missing side is an empty cell.
    """
    entries = xml.named(xml.read_xml(path, Kind.TBX), "termEntry", "conceptEntry", "entry")
    concepts = list(map(_concept, entries))
    tags = (tag for concept in concepts for tag in concept)
    source, target = xml.two_languages(tags, wanted, path, "dictionary_columns=[es,en]")
    return [
        (number, list(pair))
        for number, terms in enumerate(concepts, 1)
        for pair in every_pair(_terms(terms, source), _terms(terms, target), path)
    ]


def _concept(entry: xml.Element) -> _Concept:
    concept: _Concept = {}
    for section in xml.named(entry, "langSet", "langSec", "langGroup"):
        terms = concept.setdefault(xml.language(section), [])
        for group in xml.named(section, "tig", "ntig", "termSec", "termGroup") or [section]:
            if not any(_WITHDRAWN.match(note.text or "") for note in xml.named(group, *_STATUSES)):
                terms += map(xml.text, xml.named(group, "term"))
    return concept


def _terms(concept: _Concept, tags: list[str]) -> list[str]:
    return [term for tag in tags for term in concept.get(tag, [])] or [""]
