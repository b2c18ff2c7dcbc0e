"""Real text that is free to fetch: a Spanish and an English Bible, and FreeDict."""

import gzip
import html
import logging
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gri.core.cache import cached
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.dictionary import split_sizes
from gri.data.sources import DataFiles
from gri.data.sources.archives import Members, from_debian, from_url
from gri.text.tokens import normalize, tokenize

log = logging.getLogger(__name__)

_VERSION = 1
_FREEDICT = "https://download.freedict.org/dictionaries"
# Each work's Debian package, and its address at its publisher.
_WORKS = {
    "sword-text-sparv": "https://ebible.org/sword/zip/spaRV1909eb.zip",
    "sword-text-web": "https://ebible.org/sword/zip/engweb2025eb.zip",
    "dict-freedict-spa-eng": f"{_FREEDICT}/spa-eng/0.3.1/freedict-spa-eng-0.3.1.dictd.tar.xz",
    "dict-freedict-eng-spa": f"{_FREEDICT}/eng-spa/0.3.1/freedict-eng-spa-0.3.1.dictd.tar.xz",
}
_DAMAGE = (
    *(EOFError, KeyError, IndexError, ValueError, struct.error),
    *(gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)
_MIN_COUNT = 10  # rarer words would only fill the splits with pairs that cannot be scored
_MARKUP = re.compile(r"<note\b.*?</note>|<[^>]*>", re.DOTALL)
_ASIDE = re.compile(r"^\s*\d+\.| /[^/]*/|<[^>]*>|\([^)]*\)|\[[^]]*\]")
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def demo() -> DataFiles:
    """Spanish to English, fetched into the cache at first use."""
    folder = cached("demo", _VERSION, _build)
    return DataFiles(
        source_text=folder / "es.txt",
        target_text=folder / "en.txt",
        train=folder / "train.txt",
        dev=folder / "dev.txt",
        test=folder / "test.txt",
        source_lang="es",
        target_lang="en",
    )


def _build(folder: Path) -> None:
    try:
        spanish, english, forward, backward = _fetch()
        texts = {"es": "".join(_verses(spanish)), "en": "".join(_verses(english))}
        pairs = [*_entries(forward), *((es, en) for en, es in _entries(backward))]
    except _DAMAGE as error:
        raise InputError(f"the demo's files arrived damaged ({error}); try again") from None
    for lang, text in texts.items():
        (folder / f"{lang}.txt").write_text(text, encoding="utf-8")
    counts = {lang: Counter(tokenize(text)) for lang, text in texts.items()}
    for name, lines in _splits(pairs, counts["es"], counts["en"]).items():
        (folder / f"{name}.txt").write_text(lines, encoding="utf-8")


def _fetch() -> list[Members]:
    try:
        with stderr.status("Fetching the demo's Bibles and dictionaries through apt (7 MB)"):
            packages = from_debian(list(_WORKS))
        return [packages[name] for name in _WORKS]
    except (OSError, KeyError, tarfile.TarError) as error:
        log.info("apt cannot supply the demo (%s); asking its publishers", error)
    try:
        return [from_url(url) for url in _WORKS.values()]
    except InputError as error:
        raise InputError(f"{error}; data=toy needs no network") from None


def _verses(module: Members) -> Iterator[str]:
    """The lines of a SWORD zText module, without footnotes or markup."""
    for testament in ("ot", "nt"):
        packed = module[f"{testament}.bzz"]
        books = [
            zlib.decompress(packed[start : start + size]) if size else b""
            for start, size, _ in struct.iter_unpack("<III", module[f"{testament}.bzs"])
        ]
        # Verses that are translated as one share their place in the index.
        for book, start, size in dict.fromkeys(
            struct.iter_unpack("<IIH", module[f"{testament}.bzv"])
        ):
            verse = books[book][start : start + size].decode(errors="ignore") if size else ""
            if words := html.unescape(_MARKUP.sub(" ", verse)).split():
                yield " ".join(words) + "\n"


def _entries(database: Members) -> Iterator[tuple[str, str]]:
    """Each headword of a dictd database with each of its translations."""
    by_suffix = {Path(name).suffix: content for name, content in database.items()}
    text = gzip.decompress(by_suffix[".dz"])
    for line in by_suffix[".index"].decode().splitlines():
        key, start, size = line.split("\t")[:3]
        if not key.replace("-", "").startswith("00database"):
            entry = text[_number(start) : _number(start) + _number(size)].decode()
            head, *senses = (_ASIDE.sub("", part) for part in entry.splitlines())
            for translation in re.split("[,;]", ",".join(senses)):
                yield normalize(head.strip()), normalize(translation.strip())


def _number(digits: str) -> int:
    return sum(_BASE64.index(digit) * 64**place for place, digit in enumerate(reversed(digits)))


def _splits(
    pairs: list[tuple[str, str]], source_counts: Counter[str], target_counts: Counter[str]
) -> dict[str, str]:
    """MUSE's way: the most frequent source words for train, the next for test, then dev."""
    entries: dict[str, str] = {}
    for source, target in sorted(set(pairs), key=lambda pair: (-source_counts[pair[0]], pair)):
        if min(source_counts[source], target_counts[target]) >= _MIN_COUNT:
            entries[source] = entries.get(source, "") + f"{source}\t{target}\n"
    lines = list(entries.values())
    train, test, dev = split_sizes(len(lines))
    return {
        "train": "".join(lines[:train]),
        "test": "".join(lines[train : train + test]),
        "dev": "".join(lines[train + test : train + test + dev]),
    }
