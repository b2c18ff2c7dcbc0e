"""`gri translate`."""

import logging
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pydantic import PositiveInt

import gri
from gri.core.errors import InputError
from gri.core.files import DEFAULT_ENCODING
from gri.core.options import Options

log = logging.getLogger(__name__)

BATCH = 4096


class Translate(Options):
    """usage: gri translate run=FOLDER [k=5] < words.txt

    Translate one word a line. Prints source, rank, target and score, separated by tabs.
    """

    run: Path
    """the folder of a finished run"""
    k: PositiveInt = 5
    """candidates for each word"""
    encoding: str | None = None
    """of standard input, if not UTF-8"""


def main(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(Translate.help())
        return
    options = Translate.parse(arguments)
    run = gri.load(options.run)
    if run.metrics["saw_test_dictionary"]:
        log.warning("This run saw the test dictionary: do not score it on dev or test words")
    words = _words(options.encoding or DEFAULT_ENCODING)
    while batch := list(islice(words, 1 if sys.stdin.isatty() else BATCH)):
        for word, candidates in zip(batch, run.translator.rank(batch, options.k), strict=True):
            if not candidates:
                log.warning("no translation for '%s'", word)
            for rank, (target, score) in enumerate(candidates, 1):
                print(word, rank, target, f"{score:.4f}", sep="\t")


def _words(encoding: str) -> Iterator[str]:
    try:
        with open(sys.stdin.fileno(), encoding=encoding, closefd=False) as lines:
            # A tab inside a line would shift the columns of its rows.
            yield from (line.strip().replace("\t", " ") for line in lines if line.strip())
    except (UnicodeError, LookupError):
        cause = f"standard input is not {encoding.removesuffix('-sig')} text; set encoding="
        raise InputError(cause) from None
