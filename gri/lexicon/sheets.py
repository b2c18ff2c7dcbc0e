"""Reading an editor's verdicts from a sheet of `gri export`."""

from collections.abc import Iterator
from pathlib import Path

from gri.core.errors import InputError
from gri.core.printable import one_line
from gri.formats.entries import listed
from gri.lexicon.lexicon import Lexicon, Origin, Pair
from gri.text.normalizer import Normalizer

_COLUMNS = "headword", "translation", "verdict", "correction"
# A spreadsheet may store a tick box as a truth value. An x is a tick to some and a cross to others.
_YES = "yes", "y", "true", "1", "ok", "accept", "accepted", "✓", "✔"
_NO = "no", "n", "false", "0", "reject", "rejected", "✗", "✘"


def read_verdicts(
    path: Path, source: Normalizer, target: Normalizer, encoding: str | None = None
) -> Lexicon:
    """`source` and `target` say which spellings are one word.

    A correction replaces the translation beside it, unless the verdict is yes.
    """
    from gri.formats.pairs import check_words
    from gri.formats.tables import read_table

    table = read_table(path, ["headword"], encoding, words=_COLUMNS)
    if not {"verdict", "correction"} & set(table.columns):
        raise InputError("no column is named verdict or correction", path)
    table = table.reindex(columns=_COLUMNS, fill_value="")
    found: dict[tuple[str, str], tuple[Pair, int]] = {}
    for line, *cells in table.itertuples():
        word, translation, verdict, correction = map(_as_typed, cells)
        word, translation = one_line(word), one_line(translation)
        check_words([word, translation, correction], path, line)
        if not word and (verdict or correction):
            raise InputError("this row has no headword", path, line)
        try:
            judged = list(_judged(translation, verdict, correction, target))
        except ValueError as error:
            raise InputError(str(error), path, line) from None
        for to, is_right in judged:
            key = source(word), target(to)
            origin = Origin.ACCEPTED if is_right else Origin.REJECTED
            earlier, first = found.setdefault(key, (Pair(word, to, origin, path.name), line))
            if earlier.origin is not origin:
                cause = f"{word} → {to} is both accepted and rejected, here and on line {first}"
                raise InputError(cause, path, line)
    if not found:
        raise InputError("no row has a verdict or a correction; was the sheet saved?", path)
    return Lexicon(tuple(pair for pair, _ in found.values()), source, target)


def _judged(
    translation: str, verdict: str, correction: str, target: Normalizer
) -> Iterator[tuple[str, bool]]:
    """One row's translations, each with whether it is right."""
    said = verdict.casefold().rstrip(".")
    if verdict and said not in _YES + _NO:
        raise ValueError(f"the verdict is '{verdict}'; write yes or no, or leave it empty")
    corrections = list(listed([correction]))
    if verdict and not translation and not corrections:
        raise ValueError("there is no translation for this verdict; write one as the correction")
    yield from ((each, True) for each in corrections)
    is_retyped = target(translation) in map(target, corrections)
    if translation and (verdict or corrections) and not is_retyped:
        yield translation, said in _YES


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from reading a formula."""
    text = "\n".join(filter(None, map(one_line, cell.split("\n"))))
    return text[1:].lstrip() if text[:1] == "'" and text[1:].lstrip()[:1] in tuple("=+-@") else text
