"""Writing `lexicon.tsv`. `gri.formats.lexicon` reads it, without torch."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from gri.core.console import progress_bar
from gri.core.files import read_lines, writing
from gri.core.printable import printable
from gri.formats.lexicon import COLUMNS
from gri.induction.retrieval import Candidates, Translator

log = logging.getLogger(__name__)

BATCH = 32_768  # words, enough to keep many threads busy
_READ_BY_SPREADSHEETS = tuple('=+-@"')  # a formula, or a quoted cell
_SEPARATORS = re.compile("[\t\r\n]")


@dataclass(frozen=True)
class EarlierLexicon:
    """A lexicon of the same words, whose rows will do for the rare ones that are not `judged`."""

    path: Path
    relisted: int  # the most frequent words, which are ranked anew
    judged: Collection[str]  # normalised

    def rows(self, words: list[str], normalized: list[str]) -> dict[str, str]:
        """The lines that are kept of each of these `words`, which are in order of frequency."""
        rare = zip(words[self.relisted :], normalized[self.relisted :], strict=False)
        kept = {as_cell(word): word for word, form in rare if form not in self.judged}
        lines = (line for number, line in read_lines(self.path) if number > 1)
        by_word = groupby(lines, key=lambda line: line.partition("\t")[0])
        return {kept[cell]: "\n".join(rows) + "\n" for cell, rows in by_word if cell in kept}


def write_lexicon(
    path: Path,
    translator: Translator,
    k: int = 10,
    words: int | None = None,
    earlier: EarlierLexicon | None = None,
) -> None:
    """The k best translations of each source word, or of the `words` most frequent."""
    vocabulary = translator.space.source.vocabulary
    sources = vocabulary.words[:words]
    kept = earlier.rows(sources, vocabulary.normalized) if earlier else {}
    if earlier and kept:
        message = "%d rare words keep their rows of %s; lexicon_relisted=null ranks them anew"
        log.info(message, len(kept), earlier.path)
    with (
        writing(path) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as stream,
        progress_bar() as bar,
    ):
        task = bar.add_task("Write the lexicon", total=len(sources), note="")
        stream.write("\t".join(COLUMNS) + "\n")
        for start in range(0, len(sources), BATCH):
            batch = sources[start : start + BATCH]
            asked = [word for word in batch if word not in kept]
            ranked = iter(translator.rank(asked, k) if asked else ())
            stream.writelines(kept.get(word) or _lines(word, next(ranked)) for word in batch)
            bar.update(task, advance=len(batch), note=f"{start + len(batch):,} words")


def _lines(word: str, candidates: Candidates) -> str:
    word = as_cell(word)
    return "".join(
        f"{word}\t{rank}\t{as_cell(target)}\t{score:.4f}\n"
        for rank, (target, score) in enumerate(candidates, 1)
    )


def as_cell(word: str) -> str:
    """Words from a corpus are letters and digits; those from a vector file may be anything.

    A spreadsheet would run `=1+1`, so it gets a space in front, which our readers strip.
    """
    if word.isalnum():
        return word
    word = printable(_SEPARATORS.sub(" ", word))
    return f" {word}" if word.startswith(_READ_BY_SPREADSHEETS) else word
