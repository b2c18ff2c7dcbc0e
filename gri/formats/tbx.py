"""TermBase eXchange (ISO 30042), the 2008 and the 2019 form, and TBX-Min."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from gri.core.errors import InputError
from gri.core.files import reading
from gri.formats.word_lists import every_pair
from gri.formats.workbooks import Row
from gri.text.languages import find_language, same_language

_ROOT = re.compile(rb"\W*<(?:[?!].*<)?(martif|tbx|TBX)[\s>]", re.DOTALL)
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# A term's status is a note in the DCA style, and an element of its own in DCT and TBX-Min.
_STATUSES = "termNote", "administrativeStatus", "normativeAuthorization", "termStatus"
_WITHDRAWN = re.compile(
    r"\s*(deprecated|superseded|forbidden|obsolete|not[ _-]?recommended)", re.IGNORECASE
)

_Concept = dict[str, list[str]]  # the terms of each language


def is_tbx(path: str | Path) -> bool:
    if not Path(path).is_file():
        return False
    with reading(path, binary=True) as stream:
        return bool(_ROOT.match(stream.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf")))


def tbx_rows(path: str | Path, wanted: Sequence[int | str | None]) -> list[Row]:
    """Each concept's number, with each of its source terms beside each of its target terms.

    The two `wanted` are languages, or their places in the file. A missing side is an empty cell.
    """
    try:
        with reading(path, binary=True) as stream:
            root = ElementTree.parse(stream).getroot()
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"this TBX file is damaged ({error})", path) from None
    concepts = [_concept(entry) for entry in _named(root, "termEntry", "conceptEntry", "entry")]
    source, target = _languages([*dict.fromkeys(k for c in concepts for k in c)], wanted, path)
    return [
        (number, list(pair))
        for number, terms in enumerate(concepts, 1)
        for pair in every_pair(_terms(terms, source), _terms(terms, target), path)
    ]


def _named(element: ElementTree.Element, *names: str) -> list[ElementTree.Element]:
    return [each for each in element.iter() if each.tag.rpartition("}")[2] in names]


def _concept(entry: ElementTree.Element) -> _Concept:
    concept: _Concept = {}
    for section in _named(entry, "langSet", "langSec", "langGroup"):
        terms = concept.setdefault((section.get(_LANG) or section.get("lang", "")).lower(), [])
        for group in _named(section, "tig", "ntig", "termSec", "termGroup") or [section]:
            if not any(_WITHDRAWN.match(note.text or "") for note in _named(group, *_STATUSES)):
                terms += [" ".join("".join(t.itertext()).split()) for t in _named(group, "term")]
    return concept


def _terms(concept: _Concept, tags: list[str]) -> list[str]:
    return [term for tag in tags for term in concept.get(tag, [])] or [""]


def _languages(
    tags: list[str], wanted: Sequence[int | str | None], path: str | Path
) -> list[list[str]]:
    """The tags of the source and of the target: `en` takes both `en-US` and `en-GB`."""
    languages: dict[str, list[str]] = {}
    for tag in tags:
        first = next((each for each in languages if _is_same(each, tag)), tag)
        languages.setdefault(first, []).append(tag)
    listed = ", ".join(tags) or "none"

    def find(name: int | str) -> list[str]:
        if isinstance(name, int):
            found = [*languages.values()][name - 1 : name]
        elif "-" in (exact := find_language(name) or name) and exact.lower() in tags:
            found = [[exact.lower()]]
        else:
            found = [each for first, each in languages.items() if _is_same(first, name)]
        if not found:
            raise InputError(f"no terms are in language {name}; the file has {listed}", path)
        return found[0]

    chosen = [None if name is None else find(name) for name in wanted]
    others = [each for each in languages.values() if each not in chosen]
    if None in chosen and len(others) != chosen.count(None):
        cause = f"the languages are {listed}; choose two, as in dictionary_columns=[es,en]"
        raise InputError(cause, path)
    return [each or others.pop(0) for each in chosen]


def _is_same(tag: str, name: str) -> bool:
    ours, theirs = find_language(tag), find_language(name)
    return same_language(ours, theirs) if ours and theirs else tag == name.lower()
