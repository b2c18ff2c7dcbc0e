"""Dictionaries from Toolbox and Shoebox, with the markers of MDF or any others."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.formats import typed
from gri.formats.entries import Entry, Example, Sense, distinct, listed, translations_in
from gri.formats.headings import Columns, Languages
from gri.text.languages import base_language, find_language, name_of, same_language

log = logging.getLogger(__name__)

_FIELD = re.compile(r"[ \t]*\\(\S+)\s*(.*)")
# A gloss, a definition, a reversal or a word-level gloss, and the letters that name its language.
_MEANING = re.compile(r"(?:gv|gl|def|g|d|r|w)[_-]?([a-z]{1,3})")
_NO_MEANINGS = {"dt", "dv", "rd", "rf", "ref", "rem", "date", "di", "dis", "gv", "gram", "we"}
_NEW_SENSE = "sn", "ms"
_VARIANTS = "va", "a"
_FORMS = re.compile(r"pl|sg|rd|pdv|[1-4][sdpie]")
_NOTES = re.compile(r"nt|n[adgpqs]|ee|en|ue|un")
_FEWEST_GLOSSED = 0.1  # of the entries that the commonest gloss serves; fewer are slips
_SHOWN_MARKERS, _SHOWN_CHARACTERS = 14, 24


class Field(NamedTuple):
    marker: str
    value: str
    line: int


class _Markers(NamedTuple):
    record: str
    headword: str
    meanings: list[str]
    is_reversed: bool = False


def toolbox_entries(
    path: str | Path, encoding: str | None, columns: Columns | None, langs: Languages
) -> list[Entry]:
    """`columns` are the markers of the source and the target, and any more of the target."""
    fields = read_fields(path, encoding)
    markers = _chosen(fields, columns, path) if columns else _by_language(fields, langs, path)
    read = " and ".join(f"\\{each}" for each in markers.meanings)
    message = "%s: reading \\%s with %s; dictionary_columns= chooses among %s"
    log.info(message, Path(path).name, markers.headword, read, _samples(fields))
    entries = [_entry(record, markers) for record in _records(fields, markers.record)]
    return (
        [back for each in entries for back in each.reversed()] if markers.is_reversed else entries
    )


def read_fields(path: str | Path, encoding: str | None = None) -> list[Field]:
    """A line with no marker continues the field above it."""
    starts: list[tuple[str, list[str], int]] = []
    for number, line in read_lines(path, encoding):
        if found := _FIELD.match(line):
            starts.append((found[1].lower(), [found[2]], number))
        elif starts:
            starts[-1][1].append(line.removeprefix("\\"))
    return [Field(marker, " ".join(" ".join(lines).split()), at) for marker, lines, at in starts]


def _record_marker(fields: list[Field]) -> str:
    uses = Counter(each.marker for each in fields if not each.marker.startswith("_"))
    return (
        "lx" if "lx" in uses else next((m for m, n in uses.items() if n > 1), min(uses, default=""))
    )


def _chosen(fields: list[Field], columns: Columns, path: str | Path) -> _Markers:
    names, record = [str(each).lstrip("\\").lower() for each in columns], _record_marker(fields)
    if names in (["1", "2"], ["2", "1"]):
        return _by_language(fields, (None, None), path)._replace(is_reversed=names[0] == "2")
    missing = sorted(set(names) - {each.marker for each in fields})
    if missing or len(names) < 2:
        cause = f"it has no marker \\{missing[0]}" if missing else "two markers are needed"
        raise InputError(f"{cause}; dictionary_columns= chooses among {_samples(fields)}", path)
    if names[-1] == record:
        return _Markers(record, record, names[:-1], is_reversed=True)
    return _Markers(record, names[0], names[1:])


def _by_language(fields: list[Field], langs: Languages, path: str | Path) -> _Markers:
    """A marker ends in its language's code or first letter, or in n for the national language."""
    uses = Counter(each.marker for each in fields if each.value)
    found = {
        m: found[1] for m in uses if m not in _NO_MEANINGS and (found := _MEANING.fullmatch(m))
    }
    least = _FEWEST_GLOSSED * max(map(uses.__getitem__, found), default=0)
    endings = {ending for marker, ending in found.items() if uses[marker] >= least}
    source, target = ({each for each in endings if _names(each, lang)} for lang in langs)
    is_reversed = bool(source and not target and langs[0] and base_language(langs[0]) == "en")
    if not (chosen := source if is_reversed else target):
        others = endings - {"e"} or endings
        chosen = (endings & {"e"} or endings) if langs[1] is None else others
        is_lacking = langs[1] and base_language(langs[1]) == "en" and "e" in found.values()
        chosen = chosen if len(chosen) == 1 and not is_lacking else set()
    if not chosen:
        cause = f"no marker is known to hold {name_of(langs[1]) if langs[1] else 'the glosses'}"
        advice = f"choose two, as in dictionary_columns=[lx,gn], among {_samples(fields)}"
        raise InputError(f"{cause}; {advice}", path)
    record = _record_marker(fields)
    return _Markers(record, record, [m for m in found if found[m] in chosen], is_reversed)


def _names(ending: str, lang: str | None) -> bool:
    if not lang:
        return False
    if len(ending) > 1:
        return bool((tag := find_language(ending)) and same_language(tag, lang))
    if ending == "e":
        return base_language(lang) == "en"
    return ending in (lang[0], name_of(lang)[0].lower())


def _samples(fields: list[Field]) -> str:
    """The commonest markers, each with a value from the middle of the file."""
    values: dict[str, list[str]] = {}
    for each in fields:
        if each.value and not each.marker.startswith("_"):
            values.setdefault(each.marker, []).append(each.value)
    usual = sorted(values, key=lambda marker: -len(values[marker]))
    shown = [marker for marker in values if marker in usual[:_SHOWN_MARKERS]]
    samples = (values[marker][len(values[marker]) // 2][:_SHOWN_CHARACTERS] for marker in shown)
    return ", ".join(f"\\{marker} '{each}'" for marker, each in zip(shown, samples, strict=True))


def _records(fields: list[Field], marker: str) -> Iterator[list[Field]]:
    """A subentry is a record of its own."""
    starts = [at for at, each in enumerate(fields) if each.marker in (marker, "se")]
    for start, end in zip(starts, [*starts[1:], len(fields)], strict=False):
        yield [fields[start]._replace(marker=marker), *fields[start + 1 : end]]


def _entry(record: list[Field], markers: _Markers) -> Entry:
    def values(*names: str) -> list[str]:
        return [each.value for each in record if each.marker in names]

    cited = values("lc") if markers.headword == "lx" else []
    headwords = listed(cited + values(markers.headword)) or ("",)
    headword, *variants = distinct([*headwords, *listed(values(*_VARIANTS))]) or ("",)
    known = {markers.record, markers.headword, *markers.meanings, *_VARIANTS, *_NEW_SENSE}
    others = (
        (each.marker, each.value)
        for each in record
        if each.value and each.marker not in {*known, "ps", "lc"}
        if not (
            each.marker[0] == "x" or _FORMS.fullmatch(each.marker) or _NOTES.fullmatch(each.marker)
        )
    )
    return Entry(
        headword,
        tuple(_senses(record, markers.meanings)),
        tuple(variants),
        listed(each.value for each in record if _FORMS.fullmatch(each.marker)),
        fields=tuple(others),
        line=record[0].line,
    )


def _senses(record: list[Field], meanings: list[str]) -> Iterator[Sense]:
    """A part of speech holds until the next, whether it stands above a sense's number or below."""
    part, group, has_meaning = "", list[Field](), False
    for each in record:
        if has_meaning and each.marker in (*_NEW_SENSE, "ps"):
            yield _sense(group, part, meanings)
            group, has_meaning = [], False
        part = each.value if each.marker == "ps" else part
        has_meaning |= each.marker in meanings
        group.append(each)
    if has_meaning:
        yield _sense(group, part, meanings)


def _sense(group: Sequence[Field], part: str, meanings: list[str]) -> Sense:
    said = [each for each in group if each.marker in meanings]
    definitions = [each.value for each in said if each.marker[0] == "d"]
    glosses = [each.value for each in said if each.marker[0] != "d"]
    translated = {f"x{found[1]}" for found in map(_MEANING.fullmatch, meanings) if found}
    examples: list[Example] = []
    for marker, value, _ in group:
        if marker == "xv" and value:
            examples.append(Example(typed.plain(value)))
        elif marker in translated and examples and not examples[-1].translation:
            examples[-1] = examples[-1]._replace(translation=typed.plain(value))
    notes = distinct(each.value for each in group if _NOTES.fullmatch(each.marker))
    translations = translations_in(glosses, definitions)
    return Sense(translations, part, "; ".join(distinct(definitions)), tuple(examples), notes)
