"""Downloads that show progress, and carry on from where a broken connection left off."""

import gzip
import io
import logging
import lzma
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import requests
import urllib3
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential
from xopen import xopen

from gri.core.console import progress_bar
from gri.core.errors import InputError

log = logging.getLogger(__name__)

_ATTEMPTS = 5
_FIRST_WAIT_SECONDS = 1.0
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
_NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)


def download_file(url: str, path: Path) -> None:
    with closing(_Body(url)) as body, path.open("wb") as sink, progress_bar() as bar:
        task = bar.add_task(f"Fetch {_name(url)}"[:18], total=None, note="")
        while chunk := body.read(_CHUNK_BYTES):
            sink.write(chunk)
            done = sink.tell()
            bar.update(task, completed=done, total=body.size, note=f"{done / 1e6:,.1f} MB")


def download_lines(url: str, path: Path, lines: int | None) -> None:
    """Save the first `lines` lines of a gz or xz file, or all, and fetch no more than they take."""
    unpack: Callable[..., Any] = lzma.open if url.endswith(".xz") else gzip.open
    count = 0
    with closing(_Body(url)) as body, xopen(path, "wb", threads=0) as sink, progress_bar() as bar:
        task = bar.add_task(f"Fetch {_name(url)}"[:18], total=lines, note="")
        wanted = islice(unpack(body, "rb"), lines)
        try:
            while batch := list(islice(wanted, 10_000)):
                # Crawled text has stray bytes, and nobody can be asked to mend it.
                sink.write(b"".join(batch).decode(errors="replace").encode())
                count += len(batch)
                done, total = (count, lines) if lines else (body.received, body.size)
                bar.update(task, completed=done, total=total, note=f"{count:,} lines")
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"the server sent no whole archive ({error})", url) from None
    if not count:
        raise InputError("the server sent an empty file", url)
    if lines and count < lines:
        log.warning("%s has only %d of the %d lines asked for", url, count, lines)


class _Body(io.RawIOBase):
    """A response as one unbroken stream, however many requests that takes."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.size: int | None = None
        self.received = 0
        self._chunks = self._with_retries()
        self._unread = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unread or next(self._chunks, b"")
        count = min(len(chunk), len(buffer))
        buffer[:count], self._unread = chunk[:count], chunk[count:]
        return count

    def close(self) -> None:
        self._chunks.close()
        super().close()

    def _with_retries(self) -> Generator[bytes, None, None]:
        attempts = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(_FIRST_WAIT_SECONDS),
            before_sleep=lambda _: log.warning("%s: the download failed; trying again", self.url),
            reraise=True,
        )
        try:
            for attempt in attempts:
                with attempt:
                    yield from self._remainder()
        except _NETWORK_ERRORS as error:
            raise InputError(f"cannot be downloaded: {_cause(error)}", self.url) from None

    def _remainder(self) -> Iterator[bytes]:
        headers = {"Accept-Encoding": "identity"}
        if self.received:
            headers["Range"] = f"bytes={self.received}-"
        with requests.get(
            self.url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS
        ) as reply:
            reply.raise_for_status()
            at = self.received if reply.status_code == 206 else 0  # a server may ignore Range
            if (length := reply.headers.get("Content-Length", "")).isdigit():
                self.size = at + int(length)
            for chunk in reply.raw.stream(_CHUNK_BYTES, decode_content=False):
                new = chunk[self.received - at :]
                at += len(chunk)
                if new:
                    self.received = at
                    yield new


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    return isinstance(error, _NETWORK_ERRORS) and not isinstance(error, ValueError)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, ValueError):
        return "this is not a web address"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection could not be verified"
    if isinstance(error, requests.RequestException):
        return "the server cannot be reached"
    return "the connection kept breaking off"


def _name(url: str) -> str:
    return url.rpartition("/")[2]
