"""A lexicon or a dictionary in any form, as each word's scored candidates."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gri.core.files import Files, each_file
from gri.formats import edict
from gri.formats.headings import ColumnsOfEach
from gri.formats.kinds import kind_of
from gri.formats.lexicon import has_probabilities, is_lexicon, read_lexicon
from gri.formats.pairs import read_contents
from gri.lexicon.lexicon import Candidates
from gri.text.normalizer import VERSION, Normalizer

if TYPE_CHECKING:
    from gri.runs.run import Run

_SEVERAL_WORDS = re.compile(r"[\s'!?.¡¿]")


class Listing(NamedTuple):
    entries: dict[str, Candidates]  # under each word or phrase as a query would give it
    scored: bool
    rules: Normalizer  # of the queries, with the signs that its headwords use as letters
    probabilities: bool | None = None  # whether the scores are, if the file or its run says


def read_listing(
    paths: Files,
    source: Normalizer,
    target: Normalizer,
    encoding: str | None = None,
    columns: ColumnsOfEach | None = None,
) -> Listing:
    """A run's `lexicon.tsv`, EDICT, or any dictionaries."""
    path, *others = each_file(paths)
    is_table = not others and not kind_of(path)
    if is_table and edict.is_edict(path):
        listed = edict.translations(path, target.language == "ja", target.version)
        entries = {word: [(each, 1.0) for each in targets] for word, targets in listed.items()}
        listing = Listing(entries, False, source)
    elif is_table and not columns and is_lexicon(path, encoding):
        run, stated = _run_of(path), has_probabilities(path, encoding)
        if run and source == Normalizer(source.lang) and run.lexicon.source.version == VERSION:
            source = replace(run.lexicon.source, lang=source.lang)
        stated = run.calibrated if run and stated is None else stated
        listing = Listing(read_lexicon(path, encoding, source, target), True, source, stated)
    else:
        listing = _dictionary(paths, source, target, encoding, columns)
    if source.version > 1:
        _add_tokenized(listing.entries, listing.rules)
    return listing


def _dictionary(
    paths: Files,
    source: Normalizer,
    target: Normalizer,
    encoding: str | None,
    columns: ColumnsOfEach | None,
) -> Listing:
    rows = read_contents(paths, encoding, columns, (source.lang, target.lang)).listed
    headwords = [row.source for row in rows]
    scores: dict[str, dict[str, float]] = {}
    for word, row in zip(source.each(headwords), rows, strict=True):
        score = 1.0 if row.probability is None else row.probability
        listed, translation = scores.setdefault(word, {}), target.spelling(row.target)
        listed[translation] = max(score, listed.get(translation, score))
    entries = {word: sorted(each.items(), key=lambda c: -c[1]) for word, each in scores.items()}
    return Listing(entries, rows[0].probability is not None, source.for_headwords(headwords))


def _add_tokenized(entries: dict[str, Candidates], source: Normalizer) -> None:
    """A query's words arrive without punctuation, and with an elided article apart."""
    for word in list(filter(_SEVERAL_WORDS.search, entries)):
        for form in source.readings(word):
            entries.setdefault(" ".join(source.tokenize(form)), entries[word])


def _run_of(lexicon: Path) -> "Run | None":
    """A run's lexicon does not say what its scores are, or how it spells; the run itself knows."""
    if lexicon.resolve().name != "lexicon.tsv":
        return None
    from gri.runs.run import run_beside  # late, since other files need none of this

    return run_beside(lexicon, "lexicon.tsv")
