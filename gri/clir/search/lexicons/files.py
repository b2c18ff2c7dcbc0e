"""A lexicon or a dictionary in any form, as each word's scored candidates."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gri.formats import edict
from gri.formats.lexicon import has_probabilities, is_lexicon, read_lexicon
from gri.formats.pairs import read_entries
from gri.lexicon.lexicon import Candidates
from gri.text.normalizer import Normalizer

_SEVERAL_WORDS = re.compile(r"[\s']")


class Listing(NamedTuple):
    entries: dict[str, Candidates]  # under each word or phrase as a query would give it
    scored: bool
    probabilities: bool | None = None  # whether the scores are, if the file or its run says


def read_listing(
    path: Path,
    source: Normalizer,
    target: Normalizer,
    encoding: str | None = None,
    columns: Sequence[int | str] | None = None,
) -> Listing:
    """A run's `lexicon.tsv`, EDICT, or any dictionary."""
    if edict.is_edict(path):
        listed = edict.translations(path, target.language == "ja", target.version)
        entries = {word: [(each, 1.0) for each in targets] for word, targets in listed.items()}
        listing = Listing(entries, scored=False)
    elif not columns and is_lexicon(path, encoding):
        stated = has_probabilities(path, encoding)
        entries = read_lexicon(path, encoding, source, target)
        listing = Listing(entries, True, _stated_by_run(path) if stated is None else stated)
    else:
        listing = _dictionary(path, source, target, encoding, columns)
    if source.version > 1:
        _add_tokenized(listing.entries, source)
    return listing


def _dictionary(
    path: Path,
    source: Normalizer,
    target: Normalizer,
    encoding: str | None,
    columns: Sequence[int | str] | None,
) -> Listing:
    rows = read_entries(path, encoding, columns, (source.lang, target.lang))
    scores: dict[str, dict[str, float]] = {}
    for word, row in zip(source.each([row.source for row in rows]), rows, strict=True):
        score = 1.0 if row.probability is None else row.probability
        listed, translation = scores.setdefault(word, {}), target.spelling(row.target)
        listed[translation] = max(score, listed.get(translation, score))
    entries = {word: sorted(each.items(), key=lambda c: -c[1]) for word, each in scores.items()}
    return Listing(entries, scored=rows[0].probability is not None)


def _add_tokenized(entries: dict[str, Candidates], source: Normalizer) -> None:
    """A query's words arrive without punctuation, and with an elided article apart."""
    for word in list(filter(_SEVERAL_WORDS.search, entries)):
        for form in source.readings(word):
            entries.setdefault(" ".join(source.tokenize(form)), entries[word])


def _stated_by_run(lexicon: Path) -> bool | None:
    """A run's lexicon heads its scores `score`, whatever they are; the run itself knows."""
    if lexicon.resolve().name != "lexicon.tsv":
        return None
    from gri.runs.run import run_beside  # late, since other files need none of this

    run = run_beside(lexicon, "lexicon.tsv")
    return run.calibrated if run else None
