"""The text of a corpus: a file, a folder or a glob, of plain text or JSON Lines."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from gri.core.errors import InputError
from gri.core.files import members, read_blocks, read_lines, reading
from gri.core.threads import thread_count
from gri.text.tokens import LINE_END

log = logging.getLogger(__name__)

_USUAL_FIELDS = ("text", "content", "contents", "body")
_OPENING = 256  # characters
_WORTH_A_CORE = 1 << 20  # bytes of an archive; a smaller one is done before a process has started


def corpus_blocks(
    path: Path, encoding: str | None, size: int, text_field: str | None = None
) -> Iterator[str]:
    """Blocks of about `size` characters. Each file and each JSON object ends a line."""
    files, empty = members(path), []
    for file in files:
        opening = _opening(file, encoding)
        if _is_json(file, opening):
            yield from _gathered(_texts(file, encoding, text_field), size)
        elif opening or len(files) == 1:
            ahead = file.stat().st_size >= _WORTH_A_CORE and thread_count() > 1
            yield from read_blocks(file, encoding, size, ahead)
            yield LINE_END
        else:
            empty.append(file)
    if empty:
        log.warning("%s: %d files are empty, such as %s", path, len(empty), empty[0].name)


def is_json_lines(path: Path, encoding: str | None) -> bool:
    """By its name or its opening: published corpora also call such files .json, or nothing."""
    return path.is_file() and _is_json(path, _opening(path, encoding))


def _opening(file: Path, encoding: str | None) -> str:
    with reading(file, encoding) as stream:
        while (text := stream.read(_OPENING)).isspace():
            pass
        return (text + stream.read(_OPENING)).lstrip("\ufeff \t\n")


def _is_json(file: Path, opening: str) -> bool:
    if opening and {".jsonl", ".ndjson"} & {suffix.lower() for suffix in file.suffixes[-2:]}:
        return True
    return "".join(opening.split()).startswith(('{"', '[{"')) and '":' in opening


def _texts(file: Path, encoding: str | None, field: str | None) -> Iterator[str]:
    textless = []
    for number, line in read_lines(file, encoding):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError("JSON Lines needs one whole object on each line", file, number)
        field = field or _usual_field(record)
        if field is None or (field not in record and number == 1):
            cause = f"no field is named {field or 'text'}; give text_field=, one of"
            raise InputError(f"{cause} {', '.join(record)}", file, number)
        text = record.get(field)
        if isinstance(text, list) and all(isinstance(each, str) for each in text):
            text = LINE_END.join(text)
        if isinstance(text, str):
            yield text + LINE_END
        else:
            textless.append(number)
    if textless:
        message = "%s: %d objects have no text under '%s' (first on line %d)"
        log.warning(message, file, len(textless), field, textless[0])


def _usual_field(record: dict[str, object]) -> str | None:
    names = {name.lower(): name for name in record}
    return next((names[usual] for usual in _USUAL_FIELDS if usual in names), None)


def _gathered(texts: Iterator[str], size: int) -> Iterator[str]:
    block = ""
    for text in texts:
        block += text
        if len(block) >= size:
            yield block
            block = ""
    yield block
