"""What an editor has decided about a glossary's entries, and the sheet in which they say it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gri.core.errors import InputError
from gri.core.printable import one_line

Pair = tuple[str, str]
Spelling = Callable[[str], str]

_COLUMNS = "headword", "translation", "verdict", "correction"
# A spreadsheet may store a tick box as a truth value. An x is a tick to some and a cross to others.
_YES = "yes", "y", "true", "1", "ok", "accept", "accepted", "✓", "✔"
_NO = "no", "n", "false", "0", "reject", "rejected", "✗", "✘"


@dataclass(frozen=True)
class Verdicts:
    accepted: tuple[Pair, ...] = ()  # a word's preferred translation comes first
    rejected: tuple[Pair, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.accepted or self.rejected)

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(word for word, _ in self.accepted + self.rejected))

    def where(self, keeps: Callable[[str, str], bool]) -> Self:
        parts = self.accepted, self.rejected
        return type(self)(*(tuple(pair for pair in part if keeps(*pair)) for part in parts))

    def reversed(self) -> Self:
        parts = self.accepted, self.rejected
        return type(self)(*(tuple((to, word) for word, to in part) for part in parts))

    def after(self, earlier: "Verdicts", source: Spelling, target: Spelling) -> Self:
        """Both rounds' verdicts. Only the editor can overturn one, by judging its pair again."""
        judged = {(source(word), target(to)) for word, to in self.accepted + self.rejected}
        kept = earlier.where(lambda word, to: (source(word), target(to)) not in judged)
        return type(self)(self.accepted + kept.accepted, self.rejected + kept.rejected)


def read_verdicts(
    path: Path, source: Spelling, target: Spelling, encoding: str | None = None
) -> Verdicts:
    """From a sheet of `gri export`. `source` and `target` say which spellings are one word.

    A correction replaces the translation beside it, unless the verdict is yes.
    """
    from gri.formats.pairs import check_words
    from gri.formats.tables import read_table

    table = read_table(path, ["headword"], encoding, words=_COLUMNS)
    if not {"verdict", "correction"} & set(table.columns):
        raise InputError("no column is named verdict or correction", path)
    table = table.reindex(columns=_COLUMNS, fill_value="")
    found: dict[Pair, tuple[Pair, bool, int]] = {}
    for line, *cells in table.itertuples():
        word, translation, verdict, correction = map(_as_typed, cells)
        check_words([word, translation, correction], path, line)
        if not word and (verdict or correction):
            raise InputError("this row has no headword", path, line)
        try:
            judged = list(_judged(translation, verdict, correction, target))
        except ValueError as error:
            raise InputError(str(error), path, line) from None
        for to, is_right in judged:
            key = source(word), target(to)
            _, was_right, first = found.setdefault(key, ((word, to), is_right, line))
            if was_right != is_right:
                cause = f"{word} → {to} is both accepted and rejected, here and on line {first}"
                raise InputError(cause, path, line)
    if not found:
        raise InputError("no row has a verdict or a correction; was the sheet saved?", path)
    accepted = tuple(pair for pair, is_right, _ in found.values() if is_right)
    return Verdicts(accepted, tuple(pair for pair, is_right, _ in found.values() if not is_right))


def _judged(
    translation: str, verdict: str, correction: str, target: Spelling
) -> Iterator[tuple[str, bool]]:
    """One row's translations, each with whether it is right."""
    said = verdict.casefold().rstrip(".")
    if verdict and said not in _YES + _NO:
        raise ValueError(f"the verdict is '{verdict}'; write yes or no, or leave it empty")
    corrections = [each.strip() for each in correction.split(";") if each.strip()]
    if verdict and not translation and not corrections:
        raise ValueError("there is no translation for this verdict; write one as the correction")
    yield from ((each, True) for each in corrections)
    is_retyped = target(translation) in map(target, corrections)
    if translation and (verdict or corrections) and not is_retyped:
        yield translation, said in _YES


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from reading a formula."""
    text = one_line(cell)
    return text[1:].lstrip() if text[:1] == "'" and text[1:].lstrip()[:1] in tuple("=+-@") else text
