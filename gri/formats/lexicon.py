"""Reading `lexicon.tsv`, the ranked and scored translations that a run delivers."""

import math
import re
from contextlib import closing
from itertools import islice
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.text.tokens import normalize

COLUMNS = ("source", "rank", "target", "score")
_HEADER_WITHIN = 20  # lines: a title or comments may stand above the header
_FIRST_ROW = re.compile(r"[^\t]+\t1\t[^\t]+\t-?\d+\.\d+\s*")  # as `gri translate` prints it


def is_lexicon(path: str | Path, encoding: str | None = None) -> bool:
    """Whether the file has a lexicon's columns, as a plain dictionary has not."""
    return _find_header(path, encoding) is not None


def read_lexicon(
    path: str | Path, encoding: str | None = None
) -> dict[str, list[tuple[str, float]]]:
    """Each source word's (target, score) candidates in order of rank, all words normalised."""
    header = _find_header(path, encoding)
    if header is None:
        raise InputError(f"a lexicon starts with the header '{' '.join(COLUMNS)}'", path)
    header_line, separator, (source, rank, target, score) = header
    ranked: dict[str, list[tuple[int, str, float]]] = {}
    for number, line in read_lines(path, encoding):
        if number <= header_line:
            continue
        cells = _cells(line, separator)
        try:
            if cells[source].isspace() or cells[target].isspace():
                continue  # published vectors hold words such as a lone no-break space
            value = float(cells[score].replace(",", ".").replace("−", "-"))
            word = cells[target].strip()
            candidate = int(float(cells[rank].replace(",", "."))), normalize(word), value
            if not (math.isfinite(value) and word and cells[source]):
                raise ValueError
            ranked.setdefault(cells[source], []).append(candidate)
        except (IndexError, ValueError, OverflowError):
            if any(cell.strip() for cell in cells) and not line.startswith("#"):
                cause = "expected a word, a whole-number rank, a translation and a finite score"
                raise InputError(cause, path, number) from None
    if not ranked:
        raise InputError("the lexicon has a header but no rows", path)
    lexicon: dict[str, list[tuple[str, float]]] = {}
    for word, candidates in ranked.items():  # of `Apple` and `apple`, the first wins
        lexicon.setdefault(normalize(word.strip()), [row[1:] for row in sorted(candidates)])
    return lexicon


def _find_header(path: str | Path, encoding: str | None) -> tuple[int, str, list[int]] | None:
    """The header's line (0 if there is none), its separator, and the places of `COLUMNS`."""
    with closing(read_lines(path, encoding)) as lines:  # type: ignore[type-var]
        for number, line in islice(lines, _HEADER_WITHIN):
            if number == 1 and _FIRST_ROW.fullmatch(line):
                return 0, "\t", [0, 1, 2, 3]
            for separator in "\t;, ":
                names = [cell.strip().lower() for cell in _cells(line, separator)]
                if set(COLUMNS) <= set(names):
                    return number, separator, [names.index(column) for column in COLUMNS]
                if names[:2] == ["source", "rank"]:  # as a dictionary, ranks would be translations
                    missing = next(column for column in COLUMNS if column not in names)
                    raise InputError(f"no column is named {missing}", path, number)
    return None


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split(separator)
    return [_unquoted(cell) for cell in cells] if '"' in line else cells


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes cells when it saves; a lone `"` is a word."""
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
