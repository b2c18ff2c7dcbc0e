"""The tables that people open in a spreadsheet: the assessor's sheet and the observations."""

import logging
import re
from pathlib import Path

import pandas as pd

from gri.clir.collections.ids import match_topics, some
from gri.core.errors import InputError
from gri.core.overwriting import OwnFile
from gri.formats.spreadsheets import write_sheet
from gri.formats.tables import numbers, read_table
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

MEASURES = ("u", "v", "x_simple", "x_idf")
_KEY = ("topic", "run", "reference")
_ASSESSMENT = ["topic", "run", "query", "reference", "translation", "automatic", "score"]
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")


def read_observations(path: Path, encoding: str | None = None) -> pd.DataFrame:
    table = read_table(path, ["topic", "run", *MEASURES], encoding)
    observations = pd.DataFrame({name: _labels(table, name, path) for name in ("topic", "run")})
    for line, topic, run in observations[observations.duplicated()].itertuples():
        raise InputError(f"topic {topic} appears twice in run {run}", path, line)
    return observations.assign(**{name: _shares(table, name, path) for name in MEASURES})


def write_assessment(file: OwnFile, words: pd.DataFrame) -> None:
    """Write the sheet, unless that would wipe out an assessor's work."""
    if file.obstacle():
        log.info("%s has been edited, so it is kept", file.path)
        return
    with file.writing() as draft:
        write_sheet(draft, words[_ASSESSMENT])


def read_assessment(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """The rows in which `score` is filled in."""
    table = read_table(path, [*_KEY, "score"], encoding)
    table = table[table["score"] != ""]
    sheet = pd.DataFrame({name: _labels(table, name, path) for name in _KEY})
    return sheet.assign(query=table.get("query", ""), score=_shares(table, "score", path))


def assess(words: pd.DataFrame, sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    """`words` with the sheet's scores, but for those given to another translation."""
    spelling = match_topics({topic: topic for topic in sheet["topic"]}, set(words["topic"]))
    topics = {typed: topic for topic, typed in spelling.items()}
    keys = zip(words["topic"], words["run"], map(_as_saved, words["reference"]), strict=True)
    places = dict(zip(keys, words.index, strict=True))
    words, stale = words.copy(), []
    for line, topic, run, reference, query, score in sheet.itertuples():
        place = places.get((topics[topic], run, _as_saved(reference)))
        if place is None:
            cause = f"this study has no word '{reference}' in topic {topic} of run {run}"
            raise InputError(cause, path, line)
        if query and _as_saved(_GUARD.sub("", query)) != _as_saved(words.at[place, "query"]):
            stale.append(str(line))
        else:
            words.at[place, "score"] = score
    if stale:
        log.warning("%s: the query has changed, so these lines are ignored: %s", path, some(stale))
    log.info("%d of %d words have an assessor's score", words["score"].count(), len(words))
    return words


def _as_saved(text: str) -> str:
    """A spreadsheet drops leading zeros and writes TRUE."""
    return " ".join(Normalizer()(text).split()).lstrip("0")


def _labels(table: pd.DataFrame, column: str, path: Path) -> pd.Series:
    for line in table.index[table[column] == ""]:
        raise InputError(f"{column} is empty", path, line)
    return table[column].str.replace(_GUARD, "", regex=True).str.normalize("NFC")


def _shares(table: pd.DataFrame, column: str, path: Path) -> pd.Series:
    values = numbers(table, column, path)
    for line in values.index[~values.between(0, 1)]:
        raise InputError(f"{column} is {table.at[line, column]}, not from 0 to 1", path, line)
    return values
