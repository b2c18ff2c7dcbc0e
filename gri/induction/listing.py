"""Writing `lexicon.tsv`. `gri.formats.lexicon` reads it, without torch."""

import re
from pathlib import Path

from gri.core.console import progress_bar
from gri.core.files import writing
from gri.core.printable import printable
from gri.formats.lexicon import COLUMNS
from gri.induction.retrieval import Translator
from gri.lexicon.lexicon import Candidates

BATCH = 32_768  # words, enough to keep many threads busy
_READ_BY_SPREADSHEETS = tuple('=+-@"')  # a formula, or a quoted cell
_SEPARATORS = re.compile("[\t\r\n]")


def write_lexicon(
    path: Path,
    translator: Translator,
    k: int = 10,
    words: int | None = None,
) -> None:
    """The k best translations of each source word, or of the `words` most frequent."""
    sources = translator.space.source.vocabulary.words[:words]
    with (
        writing(path) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as stream,
        progress_bar() as bar,
    ):
        task = bar.add_task("Write the lexicon", total=len(sources), note="")
        stream.write("\t".join(COLUMNS) + "\n")
        for start in range(0, len(sources), BATCH):
            batch = sources[start : start + BATCH]
            stream.writelines(map(_lines, batch, translator.rank(batch, k)))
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
