"""The text of a corpus: a file, a folder or a glob, in any format that holds running text."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.files import Files, checksum, each_file, members, read_blocks, read_lines, reading
from gri.core.threads import thread_count
from gri.formats import scripture
from gri.formats.kinds import Kind, kind_of, refusal
from gri.formats.transcripts import elan_lines, flextext_lines
from gri.text.tokens import LINE_END

log = logging.getLogger(__name__)

_USUAL_FIELDS = ("text", "content", "contents", "body")
_OPENING, _SAMPLE = 256, 1 << 20  # characters
_ADDED_LINES = "aligned lines"
_BACKUPS = ".bak", ".001", ".002", ".003", ".004", ".005"
_BESIDE_ELAN = ".pfsx", ".pfs", ".wav", ".mp3", ".mp4", ".mpg", ".mov", ".m4a", ".flac", ".ogg"
_STYLES = ".sty", ".vrs", ".ldml"  # Paratext's
_ADVICE: dict[str | None, str] = {Kind.TMX: "give it as parallel="}
_WORTH_A_CORE = 1 << 20  # bytes of an archive; a smaller one is done before a process has started


def text_files(path: Path) -> dict[Path, str | None]:
    """Each with its kind, less the files that Paratext and ELAN keep beside their texts."""
    if (files := members(path)) == [path]:
        return {path: kind_of(path)}
    folders = {file.parent for file in files if file.name == "Settings.xml"}
    has_elan = any(file.suffix.lower() == ".eaf" for file in files)
    beside = _BACKUPS + _BESIDE_ELAN * has_elan
    files = [file for file in files if file.suffix.lower() not in beside]
    # A Paratext project has its books at the top, and much else in its own folders.
    files = [file for file in files if folders.isdisjoint(file.parents[1:])]
    kinds = {file: kind_of(file) for file in files if file.suffix.lower() not in _STYLES}
    folders |= {file.parent for file, kind in kinds.items() if kind in scripture.KINDS}
    return {
        file: kind
        for file, kind in kinds.items()
        if kind in scripture.KINDS
        or file.parent not in folders
        or (
            kind in (None, Kind.FLEXTEXT, Kind.ELAN) and not (file.parent / "Settings.xml").exists()
        )
    }


def corpus_blocks(
    paths: Files,
    encoding: str | None,
    size: int,
    text_field: str | None = None,
    lang: str | None = None,
) -> Iterator[str]:
    """Blocks of about `size` characters. Each file, object, verse and utterance ends a line."""
    for path in each_file(paths):
        own = None if path.name == _ADDED_LINES else encoding
        yield from _blocks(path, own, size, text_field, lang)


def with_lines(
    path: Path | None,
    lines: Sequence[str],
    encoding: str | None,
    field: str | None,
    lang: str | None,
) -> tuple[Path, ...]:
    """A corpus, if there is one, and a file of those of the lines that it does not have already."""

    def build(folder: Path) -> None:
        new = {" ".join(line.split()): None for line in lines}
        for block in corpus_blocks(path or (), encoding, _SAMPLE, field, lang):
            for line in new.keys() & map(str.strip, block.split(LINE_END)):
                del new[line]
        (folder / _ADDED_LINES).write_text("".join(f"{line}\n" for line in new), "utf-8", "replace")

    key = path and checksum(path), encoding, field, lang, lines
    added = cached("lines", key, build) / _ADDED_LINES
    return (*filter(None, [path]), *[added] * bool(added.stat().st_size))


def _blocks(
    path: Path,
    encoding: str | None,
    size: int,
    text_field: str | None,
    lang: str | None,
) -> Iterator[str]:
    files, empty = text_files(path), []
    for file, kind in files.items():
        if kind not in (None, *scripture.KINDS, Kind.FLEXTEXT, Kind.ELAN):
            advice = "give plain text, JSON Lines, USFM, FLExText or ELAN's files"
            raise refusal(str(kind), file, "a corpus", _ADVICE.get(kind, advice))
    for file, kind in files.items():
        if kind:
            lines = _lines(file, kind, encoding, text_field, lang)
            yield from _gathered((line + LINE_END for line in lines), size)
            empty += [file] * (not lines)
        elif _is_json(file, opening := _opening(file, encoding)):
            yield from _gathered(_texts(file, encoding, text_field), size)
        elif opening or len(files) == 1:
            ahead = file.stat().st_size >= _WORTH_A_CORE and thread_count() > 1
            yield from read_blocks(file, encoding, size, ahead)
            yield LINE_END
        else:
            empty.append(file)
    if len(empty) == len(files):
        raise InputError("there is no text in it", path)
    if empty:
        log.warning("%s: %d files are empty, such as %s", path, len(empty), empty[0].name)


def corpus_opening(
    path: Files, encoding: str | None, text_field: str | None, lang: str | None
) -> str:
    """Enough of the text to show how it spells."""
    text = ""
    with closing(corpus_blocks(path, encoding, _SAMPLE, text_field, lang)) as blocks:  # type: ignore[type-var]
        for block in blocks:
            if len(text := text + block) >= _SAMPLE:
                break
    return text


def _lines(
    file: Path, kind: str, encoding: str | None, tier: str | None, lang: str | None
) -> list[str]:
    if kind == Kind.ELAN:
        return elan_lines(file, lang, tier)
    if kind == Kind.FLEXTEXT:
        return flextext_lines(file, lang)
    return [verse.text for verse in scripture.read_verses(file, kind, encoding)]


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
