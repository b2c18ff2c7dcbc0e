"""`gri translate`."""

import codecs
import io
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import PositiveInt

from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.files import DEFAULT_ENCODING
from gri.core.limits import WORD_CHARACTERS
from gri.core.options import Options

log = logging.getLogger(__name__)

READ_BYTES = 1 << 16  # what a pipe holds: some thousands of words
SHOWN = 60  # characters of a word in a warning


class Translate(Options):
    """usage: gri translate run=FOLDER [k=5] [reverse=true] < words.txt

    Translate one word or phrase a line. Prints source, rank, target and score, separated by tabs.
    On a pipe or a terminal, each line is answered as it comes.
    """

    run: Path
    """the folder of a finished run"""
    k: PositiveInt = 5
    """candidates for each word"""
    reverse: bool = False
    """from the target language to the source; the first use fits it, and the run keeps it"""
    encoding: str | None = None
    """of standard input, if not UTF-8"""


def translate(settings: Translate) -> None:
    from gri.induction.listing import as_cell
    from gri.runs.run import Run

    run = Run(settings.run)
    if run.metrics["saw_test_dictionary"]:
        log.warning("This run saw the test dictionary: do not score it on dev or test words")
    translator = run.reverse_translator if settings.reverse else run.translator
    for lines in _waiting_lines(settings.encoding or DEFAULT_ENCODING, WORD_CHARACTERS + 1):
        words = [line.strip().replace("\t", " ") for line in lines if line.strip()]
        asked = [word for word in dict.fromkeys(words) if len(word) <= WORD_CHARACTERS]
        answers = dict(zip(asked, translator.rank(asked, settings.k), strict=True)) if asked else {}
        for word in words:
            if not answers.get(word):
                log.warning("no translation for '%s%s'", word[:SHOWN], "…" * (len(word) > SHOWN))
            for rank, (target, score) in enumerate(answers.get(word, ()), 1):
                print(as_cell(word), rank, as_cell(target), f"{score:.4f}", sep="\t")
        sys.stdout.flush()


def _waiting_lines(encoding: str, longest: int) -> Iterator[list[str]]:
    """The whole lines that standard input has ready. Of a very long one, only enough is kept."""
    try:
        "".encode(encoding)  # refuses the codecs, such as hex, that are not for text
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
        unfinished = ""
        while block := os.read(sys.stdin.fileno(), READ_BYTES):
            *lines, rest = (unfinished + decoder.decode(block)).split("\n")
            rest = rest.lstrip()
            unfinished = rest[:longest] + rest[longest:].strip()[:1]
            yield lines
        yield [unfinished + decoder.decode(b"", final=True)]
    except (UnicodeError, LookupError):
        cause = f"standard input is not {encoding.removesuffix('-sig')} text; set encoding="
        raise InputError(cause) from None


main = Command("translate", Translate, translate)
