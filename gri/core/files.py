"""Reading text files, compressed or not, and writing files whole or not at all."""

import errno
import glob
import hashlib
import lzma
import os
import re
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from xopen import xopen

from gri.core.errors import InputError, TooLarge
from gri.core.limits import LINE_CHARACTERS

DEFAULT_ENCODING = "utf-8-sig"
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>]|error>)", re.IGNORECASE)
_LFS_POINTER = "version https://git-lfs."
_DECOMPRESSOR_ERRORS = ("IsalError", "ZstdError")  # by name: xopen has these only on some systems
WORKBOOK_OPENINGS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip, and so xlsx and ods; xls
_WILDCARD = re.compile(r"[*?[]")
_WINDOWS_LITTER = ("Thumbs.db", "desktop.ini")
_DRAFT = f".draft-{'[0-9a-f]' * 8}-"  # a pattern, which the file's own name follows
_TIMESTAMP_SECONDS = 2  # a second edit within this time may leave a file's timestamps as they were
_WORTH_REMEMBERING = 1 << 20  # bytes

Files = str | Path | Sequence[str | Path]  # one, or several

_digests: dict[tuple[int, ...], str] = {}


@contextmanager
def reading(
    path: str | Path,
    encoding: str | None = None,
    binary: bool = False,
    errors: str = "strict",
    ahead: bool = False,
    newline: str | None = None,
) -> Iterator[IO[Any]]:
    """Open a plain, gz, bz2 or xz file. Whatever goes wrong in reading it is an `InputError`.

    With `ahead`, an archive of text is unpacked on another core.
    """
    encoding = encoding or DEFAULT_ENCODING
    try:
        if Path(path).is_file():  # a failed download keeps its name, which may end in .gz
            with Path(path).open("rb") as stored:
                _refuse_stand_in(stored.read(256).decode("latin-1"), path)
        with (
            xopen(path, "rb", threads=0)
            if binary
            else xopen(
                path, "rt", threads=int(ahead), encoding=encoding, errors=errors, newline=newline
            )
        ) as stream:
            yield stream
    except UnicodeError:
        raise wrong_encoding(path, encoding) from None
    except EOFError:
        raise InputError("the archive is cut off; download or copy it again", path) from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise _unreadable(error, path) from None
    except Exception as error:
        if type(error).__name__ in _DECOMPRESSOR_ERRORS:
            raise _unreadable(error, path) from None
        if type(error) is LookupError:  # a KeyError or IndexError is the caller's own
            raise InputError(f"encoding={encoding} is not an encoding that Python knows") from None
        raise


def read_lines(
    path: str | Path, encoding: str | None = None, errors: str = "strict", with_blanks: bool = False
) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank with its number, from 1, and without its line end.

    In a file whose lines end in line feeds, a lone carriage return ends none, as `wc` counts them.
    """
    is_empty = True
    with reading(path, encoding, errors=errors, newline=_line_end(path)) as stream:
        for number, line in enumerate(iter(partial(stream.readline, LINE_CHARACTERS + 1), ""), 1):
            if len(line := line.rstrip("\r\n")) > LINE_CHARACTERS:
                cause = f"the limit on a line is {LINE_CHARACTERS:,} characters"
                raise TooLarge(cause, path, number)
            is_filled = bool(line.strip())
            if is_filled and is_empty:
                line = line.removeprefix("\ufeff")  # left by an `encoding` such as utf-16-le
                _check_opening(line, path, encoding)
                is_empty = False
            if is_filled or with_blanks:
                yield number, line
    if is_empty:
        raise InputError("the file is empty", path)


def _line_end(path: str | Path) -> str | None:
    if not os.path.isfile(path):  # noqa: PTH113 (as in `_members`)
        return None
    with reading(path, binary=True) as stream:
        opening = stream.read(1 << 16)
    return "\n" if 3 * opening.count(b"\n") > 2 * opening.count(b"\r") else None


def read_blocks(
    path: str | Path, encoding: str | None = None, size: int = 1 << 20, ahead: bool = False
) -> Iterator[str]:
    """Yield the text in blocks of about `size` characters that never end inside a word."""
    with reading(path, encoding, ahead=ahead) as stream:
        block = stream.read(size)
        _check_opening(block, path, encoding)
        unbroken = 0
        while more := stream.read(size):
            end = max(block.rfind(" "), block.rfind("\n"), block.rfind("\t")) + 1
            unbroken = 0 if end else unbroken + len(block)
            if unbroken > LINE_CHARACTERS:
                cause = f"the limit on a line with no space is {LINE_CHARACTERS:,} characters"
                raise TooLarge(cause, path)
            end = end or len(block)
            yield block[:end]
            block = block[end:] + more
        # xopen would stop an unpacker that is still on its way out, and so miss that it failed.
        if unpacker := getattr(getattr(stream, "buffer", None), "process", None):
            unpacker.wait()
        yield block


def each_file(paths: Files) -> list[Path]:
    """Hydra reads a file name such as 2020 as a number."""
    is_one = isinstance(paths, str) or not isinstance(paths, Sequence)
    return [Path(str(path)).expanduser() for path in ([paths] if is_one else paths)]  # type: ignore[union-attr]


def members(paths: Files) -> list[Path]:
    """Each file itself, or in order of name those in a folder or matched by a glob."""
    return [file for path in each_file(paths) for file in _members(path)]


def _members(path: Path) -> list[Path]:
    if os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises on a name that is too long)
        pattern, cause = f"{glob.escape(str(path))}/**", "the folder holds no files"
    elif _WILDCARD.search(str(path)) and not os.path.lexists(path):
        pattern, cause = str(path), "no such file, and none matches it as a pattern"
    else:
        return [path]
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207 (it skips hidden files)
    files = sorted(file for file in found if file.is_file() and file.name not in _WINDOWS_LITTER)
    if not files:
        raise InputError(cause, path)
    return files


def checksum(path: Files) -> str:
    """The SHA-256 of a file's bytes as stored; for several `members`, that of their checksums."""
    digests = [_digest(file) for file in members(path)]
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def _digest(path: Path) -> str:
    """Remembered, as a sweep asks for each corpus several times a job."""
    refuse_pipe(path)
    try:
        with path.open("rb") as stream:
            stat = os.fstat(stream.fileno())
            state = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            is_settled = time.time() - stat.st_ctime > _TIMESTAMP_SECONDS
            digest = _digests.get(state) or hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(error, path) from None
    if is_settled and stat.st_size >= _WORTH_REMEMBERING:
        _digests[state] = digest
    return digest


def refuse_pipe(path: str | Path) -> None:
    """For a file that is read more than once: a pipe would lose what the first reading took."""
    with suppress(OSError):  # reading it will give the cause
        if Path(path).is_fifo():
            raise InputError("this is a pipe, which can be read only once; give a file", path)


@contextmanager
def writing(path: str | Path) -> Iterator[Path]:
    """Yield a draft, which takes the place of `path` if the block ends without error.

    A draft that is given as `path` is written in place, so one writer may call another.
    """
    path = Path(path)
    if path.match(f"{_DRAFT}*"):
        yield path
        return
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_drafts(path.parent, glob.escape(path.name))
        try:
            yield draft
            flush_to_disk(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(why_unwritable(error), path) from None


def why_unwritable(error: OSError) -> str:
    """Of a full disk, NumPy says only how many items were `requested and` how many written."""
    number = errno.ENOSPC if "requested and" in str(error) and not error.errno else error.errno
    return f"cannot be written ({os.strerror(number) if number else error})"


def remove_drafts(folder: Path, names: str = "*") -> None:
    """Delete what `writing` left when it was killed, for the files that this pattern matches."""
    for draft in folder.glob(_DRAFT + names):
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """Before a rename, which a node that dies may otherwise leave with half of its file."""
    with path.open("rb") as stream:
        os.fsync(stream.fileno())


def check_writable(folder: Path, named: Path | None = None) -> None:
    """Before the long work. The message is about the folder, or the file that is `named`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror})", named or folder) from None


def write_text(path: str | Path, text: str) -> None:
    with writing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def wrong_encoding(path: str | Path, encoding: str | None) -> InputError:
    """The error for a file whose bytes are not text in `encoding`."""
    with reading(path, binary=True) as stream:
        opening = stream.read(512)
    if opening.startswith(WORKBOOK_OPENINGS):
        return InputError("this is a workbook or a zip file; save it as CSV, or unpack it", path)
    if opening[257:262] == b"ustar":
        return InputError("this is a tar archive; unpack it", path)
    name = (encoding or DEFAULT_ENCODING).removesuffix("-sig")
    if name != "utf-8":
        return InputError(f"not {name} text, though that is given in encoding={name}", path)
    return InputError("not utf-8 text; name its encoding, as in encoding=cp1251 or utf-16", path)


def _check_opening(text: str, path: str | Path, encoding: str | None) -> None:
    if not text.strip():
        raise InputError("the file is empty", path)
    if "\0" in text[:100]:
        raise wrong_encoding(path, encoding)
    _refuse_stand_in(text, path)


def _refuse_stand_in(opening: str, path: str | Path) -> None:
    if _WEB_PAGE.match(opening):
        raise InputError("this is a web page, not data; the download probably failed", path)
    if opening.startswith(_LFS_POINTER):
        raise InputError("this is a Git LFS pointer, not data; run `git lfs pull`", path)


def _unreadable(error: Exception, path: str | Path) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError("no such file", path)
    if isinstance(error, IsADirectoryError):
        return InputError("this is a folder, not a file", path)
    return InputError(f"cannot be read ({getattr(error, 'strerror', None) or error})", path)
