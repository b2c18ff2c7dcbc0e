"""A dictionary's text to rows of cells, and a refusal for the forms that have no columns."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from gri.core.errors import TooLarge
from gri.core.limits import ENTRY_PAIRS
from gri.formats.cells import SEPARATORS, NumberedLine, join_wrapped, split_cells
from gri.formats.kinds import refusal
from gri.formats.workbooks import Row

NUMBER = re.compile(r"[-+−]?(\d++([.,]\d++)?|[.,]\d++)(e[-+]?\d+)?\s?%?", re.IGNORECASE)

_SAMPLE_LINES = 1000
_DECIMAL = re.compile(r"(?<=\s)-?\d+,\d+\s*$")
_QUOTED_CELL = re.compile(r'(?<![^\n\t;,| ])"(?=[^\t;,|\s])(?:[^"]|"")*+"(?![^\n\t;,| ])')
_DIVIDER = re.compile(r"(?<!\s)\s++[-–—=:>→]++\s+")
_WORD_AND_LIST = re.compile(r"\s*[^\s,;|]+ +[^\s,;|]+([,;|] *[^\s\d,;|]+)*\s*")
# Excel's `sep=;`, and the lines that head an export from Anki.
_DECLARATION = re.compile(
    r'"?(?:(sep)=(.)|#(separator|html|columns|(?:guid|notetype|deck|tags) column):(.*))', re.I
)
_SEPARATOR_NAMES = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|"}
_OTHER_FORMS = {
    "Ding's form (word {n} :: translation)": re.compile(r"[^\t]*\{[^\t]*\}[^\t]* :: "),
    "CC-CEDICT's or EDICT's form (word [reading] /gloss/)": re.compile(r"[^\t/]+\] /.+/\s*$"),
    "dictd's form (word /pronunciation/)": re.compile(r"[^\t/]+ /[^/\t]+/( <[^>]*>)?\s*$"),
}
_LEAST_SHARE_OF_FORM = 0.2  # of the lines: one entry of dictd takes several
_JSON = re.compile(r'\s*[\[{]+\s*("|$)')


def text_rows(
    lines: list[NumberedLine], path: str | Path, has_sentences: bool = False
) -> list[Row]:
    """The filled rows, less comments."""
    declared, start = _declarations(lines)
    lines = lines[start:]
    sample = [line for _, line in lines[:_SAMPLE_LINES] if not is_comment(line)]
    _refuse_other_forms(sample, path)
    separator = declared.get("separator") or _separator(sample)
    if separator == " " and has_sentences:
        separator = max(SEPARATORS[:-1], key=lambda mark: sum(mark in line for line in sample))
    if separator == " ":
        rows = _spaced_rows([line for line in lines if not is_comment(line[1])])
    else:
        joined = join_wrapped(lines, separator, lone_quotes=True)
        rows = [(number, _cells(row, separator)) for number, row in joined if not is_comment(row)]
    if "columns" in declared:
        rows.insert(0, (lines[0][0] - 1 if lines else 1, _cells(declared["columns"], separator)))
    # Blanked, not removed, so that the user's column numbers stay true.
    if unused := {value for name, value in declared.items() if name.endswith(" column")}:
        rows = [
            (number, ["" if str(n) in unused else cell for n, cell in enumerate(cells, 1)])
            for number, cells in rows
        ]
    return [row for row in rows if any(row[1])]


def every_pair(
    sources: list[str], targets: list[str], path: str | Path, line: int | None = None
) -> Iterator[tuple[str, str]]:
    """Those of one entry, which lists words of both languages."""
    if len(sources) * len(targets) > ENTRY_PAIRS:
        entry = f"the entry '{sources[0][:40]}' gives {len(sources) * len(targets):,} pairs"
        raise TooLarge(f"{entry}, and the limit is {ENTRY_PAIRS:,}", path, line)
    return product(sources, targets)


def _declarations(lines: list[NumberedLine]) -> tuple[dict[str, str], int]:
    """What the opening lines say of the file's form, and how many lines they are."""
    declared, count = {}, 0
    for _, line in lines:
        if found := _DECLARATION.match(line):
            name, value = ("separator", found[2]) if found[1] else (found[3].lower(), found[4])
            value = value if name == "columns" or len(value) == 1 else value.strip(' \t,;"')
            declared[name] = _SEPARATOR_NAMES.get(value.lower(), value)
        elif not is_comment(line):
            break
        count += 1
    if len(declared.get("separator", " ")) != 1:
        del declared["separator"]
    return declared, count


def _refuse_other_forms(sample: list[str], path: str | Path) -> None:
    forms = ["JSON"] if sample and _JSON.match(sample[0]) else []
    for name, pattern in _OTHER_FORMS.items():
        if sum(map(bool, map(pattern.match, sample))) > _LEAST_SHARE_OF_FORM * len(sample):
            forms.append(name)
    if forms:
        advice = "give a table with a word and its translation in each row"
        raise refusal(forms[0], path, "a dictionary", advice)


def is_comment(line: str) -> bool:
    """MUSE pairs `#fff` with `#fff`, so a `#` on both sides makes a pair and not a comment."""
    line = line.lstrip('" \t')
    return line.startswith("#") and not re.fullmatch(r'#\S*?[\s,;|"]+#\S*(\t.*|\s*)', line)


def _separator(sample: list[str]) -> str:
    """A tab if half the lines have one; else the mark that most have, or that comes first."""
    text = _QUOTED_CELL.sub("x", "\n".join(sample))
    lines = [_DECIMAL.sub("", line) for line in text.split("\n")]
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS[:-1]}
    if 2 * counts["\t"] >= len(lines):
        return "\t"
    firsts = Counter(found[0] for line in lines if (found := re.search("[;,|]", line)))
    mark = max(counts, key=lambda mark: (counts[mark], firsts[mark]))
    is_divided = sum(bool(_DIVIDER.search(line)) for line in lines) > max(counts[mark] - 1, 0)
    # Beside `perro dog`, the comma in `casa house, home` only parts the translations.
    is_in_lists = counts[mark] < len(lines) and all(map(_WORD_AND_LIST.fullmatch, lines))
    return " " if 2 * counts[mark] < len(lines) or is_divided or is_in_lists else mark


def _cells(row: str, separator: str) -> list[str]:
    cells = split_cells(row, separator)
    if separator == "\t" and len(cells) == 1 and len(words := split_cells(row, " ")) == 2:
        return words  # MUSE's files, joined, mix tabs and spaces
    return cells


def _spaced_rows(lines: list[NumberedLine]) -> list[Row]:
    """With spaces between the columns, a line longer than most holds a phrase: it is left whole."""
    rows, widths = [], {}
    for number, line in lines:
        if "\t" in line.strip():
            cells = split_cells(line.strip(), "\t")
        elif len(cells := _DIVIDER.split(line.strip(), 1)) == 1:
            is_list = _WORD_AND_LIST.fullmatch(line) and '"' not in line
            cells = line.strip().split(None, 1) if is_list else split_cells(line, " ")
            widths[number] = len(cells) - sum(bool(NUMBER.fullmatch(c)) for c in cells[2:])
        rows.append((number, cells))
    counts = Counter(width for width in widths.values() if width > 1)
    usual = max(sorted(counts), key=counts.__getitem__, default=2)
    return [(n, [" ".join(cells)] if widths.get(n, 0) > usual else cells) for n, cells in rows]
