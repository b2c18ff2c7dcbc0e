"""The spelling rules that a user asks for: the keys `letters`, `spelling` and `keep_case`."""

import re
from pathlib import Path

from gri.core.errors import InputError, TooLarge
from gri.core.files import read_lines
from gri.core.limits import EQUIVALENTS, WORD_CHARACTERS
from gri.formats.word_lists import is_comment, text_rows
from gri.formats.workbooks import is_workbook, workbook_rows
from gri.text.equivalents import Pairs
from gri.text.normalizer import VERSION, Normalizer

KEYS = "letters", "spelling", "keep_case"
_CARRIER = "◌"  # on which a bare accent is shown
_HEADING = re.compile(
    r"(from|to|old|new|source|target|text|corpus|dictionary|variant|standard|spelling|letters?)"
    r"([ _-]?(spelling|\d))?",
    re.IGNORECASE,
)
_NOTHING = "∅", "Ø", "0"


def spelling_rules(
    lang: str | None = None,
    letters: str | None = None,
    spelling: str | Path | None = None,
    keep_case: bool = False,
    version: int = VERSION,
) -> Normalizer:
    if version < VERSION and (letters or spelling or keep_case):
        raise InputError(f"{', '.join(KEYS)} need today's rules; make the run or the index again")
    equivalents = read_equivalents(Path(spelling).expanduser()) if spelling else ()
    return Normalizer(lang, version, letters, keep_case, equivalents)


def read_equivalents(path: Path) -> Pairs:
    """Two spellings a row. `∅` is no letter, and so is an empty cell after a tab or a comma."""
    if is_workbook(path):
        rows = [row for row in workbook_rows(path) if not is_comment("\t".join(row[1]))]
    else:
        try:
            rows = text_rows(list(read_lines(path)), path)
        except InputError as error:
            raise InputError(
                re.sub("name its encoding.*", "save it as UTF-8", str(error))
            ) from None
    if len(rows) > EQUIVALENTS:
        raise TooLarge(f"the limit on spellings that count as one is {EQUIVALENTS:,} rows", path)
    pairs: list[tuple[str, str]] = []
    margin = min((next(n for n, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    for line, cells in rows:
        cells = [cell.replace(_CARRIER, "") for cell in cells[margin : margin + 2]]
        is_title = " " in "".join(cells) and not all(cells[1:] or [""])
        if not pairs and (is_title or all(map(_HEADING.fullmatch, cells))):
            continue
        if len(cells) < 2 or " " in "".join(cells) or max(map(len, cells)) > WORD_CHARACTERS:
            cause = "each row needs two spellings with no space in them, as in qu and k"
            raise InputError(f"{cause}; write ∅ for a letter that is left out", path, line)
        one, other = ("" if cell in _NOTHING else cell for cell in cells)
        pairs.append((one, other))
    if not pairs:
        raise InputError("each row needs two spellings that count as one, as in qu and k", path)
    return tuple(pairs)
