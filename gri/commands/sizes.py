"""Refusing an input that is over a limit at once, and not after the seconds that torch takes."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gri.core.errors import InputError, TooLarge

if TYPE_CHECKING:
    from omegaconf import DictConfig


def check_sizes(config: "DictConfig") -> None:
    """Any other fault is left for the stage that reads the file, which can say more of it."""
    if "torch" in sys.modules:
        return
    from gri.core.files import each_file, read_blocks, read_lines
    from gri.formats.pairs import read_contents
    from gri.formats.rows import read_rows

    data, encoding = config.get("data", {}), config.encoding
    of_tables = config.get("dictionary_encoding") or encoding
    layout = config.get("dictionary_columns"), (data.get("source_lang"), data.get("target_lang"))
    for key in ("train", "dev", "test", "dictionary"):
        _try(data.get(key), lambda path: read_contents(path, of_tables, *layout))
    for sheet in each_file(config.get("corrections") or []):
        _try(sheet, lambda path: deque(read_rows(path, "\t", of_tables), 0))
    for name in (data.get("parallel_source"), data.get("parallel_target")):
        _try(name, lambda path: deque(read_lines(path, encoding), 0))
    # Of the large files, only the opening.
    for name in (config.get("source"), config.get("target"), data.get("target_vectors")):
        _try(name, lambda path: next(read_lines(path, encoding)))
    for name in (config.get("text"), data.get("source_text"), data.get("target_text")):
        _try(
            name,
            lambda path: any(" " in each or "\n" in each for each in read_blocks(path, encoding)),
        )


def _try(name: object, read: Callable[[Path], object]) -> None:
    if not name or not os.path.isfile(path := os.path.expanduser(str(name))):  # noqa: PTH111, PTH113
        return
    before = logging.root.manager.disable
    logging.disable()  # the stage will say it all again
    try:
        read(Path(path))
    except InputError as error:
        if isinstance(error, TooLarge):
            raise
    finally:
        logging.disable(before)
