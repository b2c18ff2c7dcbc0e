"""Reading the user's table of forms and their lemmas."""

import logging
import re
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.data.vocabulary import Vocabulary
from gri.formats.word_lists import text_rows
from gri.formats.workbooks import Row, is_workbook, workbook_rows

log = logging.getLogger(__name__)

_HEADER_WITHIN = 10  # rows: a title may stand above it
_FORM = re.compile(r"((inflected|surface|word)[ _-]?)?forms?|words?|tokens?|inflections?", re.I)
_LEMMA = re.compile(r"lemmas?|head[ _-]?words?|(base|citation)([ _-]?forms?)?", re.I)
_NONE = "_"  # as CoNLL-U has it
_FORMS_FOR_EACH_LEMMA = 1.5  # a second column with this many for each of the first holds forms


def read_lemmas(
    path: Path, vocabulary: Vocabulary, encoding: str | None = None
) -> dict[int, list[str]]:
    """The lemmas of each row of the vocabulary that the table has. A lemma's is itself alone.

    The form comes first, unless a header or the columns' repeats show otherwise, as in UniMorph.
    """
    pairs = _pairs(path, encoding)
    forms, cited = (
        vocabulary.normalizer.spellings([*column]) for column in zip(*pairs, strict=True)
    )
    lemmas: dict[int, list[str]] = {}
    for form, lemma in dict.fromkeys(zip(forms, cited, strict=True)):
        if (row := vocabulary.find(form)) is not None:
            lemmas.setdefault(row, []).append(lemma)
    rows = {lemma: vocabulary.find(lemma) for lemma in dict.fromkeys(cited)}
    lemmas |= {row: [lemma] for lemma, row in rows.items() if row is not None}
    if not lemmas:
        cause = f"none of these words, such as '{pairs[0][0]}', is in the run's source vocabulary"
        raise InputError(cause, path)
    log.info("%s: lemmas for %s words, as in %s → %s", path.name, f"{len(lemmas):,}", *pairs[0])
    spelt = {lemma: lemma if row is None else vocabulary[row] for lemma, row in rows.items()}
    return {row: [*dict.fromkeys(map(spelt.__getitem__, each))] for row, each in lemmas.items()}


def _pairs(path: Path, encoding: str | None) -> list[tuple[str, str]]:
    """Each form with its lemma."""
    try:
        rows = (
            workbook_rows(path)
            if is_workbook(path)
            else text_rows(list(read_lines(path, encoding)), path)
        )
    except InputError as error:  # plain `encoding=` is that of the corpora
        raise InputError(str(error).replace("in encoding=", "in lemmas_encoding=")) from None
    if header := _header(rows):
        start, form, lemma = header
        table = [
            [cells[form], cells[lemma]] for _, cells in rows[start:] if cells[max(form, lemma) :]
        ]
    else:
        table = [[cell for cell in cells if cell and not cell.isdigit()][:2] for _, cells in rows]
    pairs = [
        (cells[0], cells[1])
        for cells in table
        if len(cells) == 2 and all(cells) and _NONE not in cells
    ]
    if not pairs:
        raise InputError("each line needs a form and its lemma", path)
    firsts, seconds = (len(set(column)) for column in zip(*pairs, strict=True))
    if not header and seconds >= _FORMS_FOR_EACH_LEMMA * firsts:
        return [(second, first) for first, second in pairs]
    return pairs


def _header(rows: list[Row]) -> tuple[int, int, int] | None:
    """The place of the first row below it, and the columns of the forms and the lemmas."""
    for place, (_, cells) in enumerate(rows[:_HEADER_WITHIN], 1):
        forms, lemmas = (
            [column for column, cell in enumerate(cells) if heading.fullmatch(cell)]
            for heading in (_FORM, _LEMMA)
        )
        if forms and lemmas:
            return place, forms[0], lemmas[0]
    return None
