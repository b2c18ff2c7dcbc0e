"""Real text that is free to fetch: a Spanish and an English Bible, and FreeDict."""

import gzip
import logging
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from gri.core.cache import cached
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.dictionary import split_sizes
from gri.data.sources import DataFiles, line_count, sword
from gri.data.sources.archives import DAMAGE, Members, from_debian, from_url
from gri.text.tokens import normalize, tokenize

log = logging.getLogger(__name__)

_VERSION = 2
_FREEDICT = "https://download.freedict.org/dictionaries"
# Each work's Debian package, and its address at its publisher.
_WORKS = {
    "sword-text-sparv": "https://ebible.org/sword/zip/spaRV1909eb.zip",
    "sword-text-web": sword.WORLD_ENGLISH_BIBLE,
    "dict-freedict-spa-eng": f"{_FREEDICT}/spa-eng/0.3.1/freedict-spa-eng-0.3.1.dictd.tar.xz",
    "dict-freedict-eng-spa": f"{_FREEDICT}/eng-spa/0.3.1/freedict-eng-spa-0.3.1.dictd.tar.xz",
}
_MIN_COUNT = 10  # rarer words would only fill the splits with pairs that cannot be scored
_ASIDE = re.compile(r"^\s*\d+\.| /[^/]*/|<[^>]*>|\([^)]*\)|\[[^]]*\]")
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def demo(verses: int | None = None) -> DataFiles:
    """Spanish to English, fetched into the cache at first use.

    With `verses`, that many aligned verses take the place of the dictionary's seeds.
    """
    verses, fetch = line_count("verses", verses), cache(_fetch)
    folder = _unpacked(_VERSION, _write_task, fetch)
    files = DataFiles(
        source_text=folder / "es.txt",
        target_text=folder / "en.txt",
        train=folder / "train.txt",
        dev=folder / "dev.txt",
        test=folder / "test.txt",
        source_lang="es",
        target_lang="en",
    )
    if not verses:
        return files
    aligned = _unpacked([_VERSION, "aligned"], _write_aligned, fetch)
    few = cached("demo", [_VERSION, "aligned", verses], partial(_write_sample, aligned, verses))
    return replace(
        files, train=None, parallel_source=few / "verses.es", parallel_target=few / "verses.en"
    )


def _unpacked(
    key: object, write: Callable[[Path, list[Members]], None], fetch: Callable[[], list[Members]]
) -> Path:
    def build(folder: Path) -> None:
        try:
            write(folder, fetch())
        except DAMAGE as error:
            raise InputError(f"the demo's files arrived damaged ({error}); try again") from None

    return cached("demo", key, build)


def _write_task(folder: Path, works: list[Members]) -> None:
    spanish, english, forward, backward = works
    texts = {"es": sword.text(spanish), "en": sword.text(english)}
    pairs = [*_entries(forward), *((es, en) for en, es in _entries(backward))]
    for lang, text in texts.items():
        (folder / f"{lang}.txt").write_text(text, encoding="utf-8")
    counts = {lang: Counter(tokenize(text)) for lang, text in texts.items()}
    for name, lines in _splits(pairs, counts["es"], counts["en"]).items():
        (folder / f"{name}.txt").write_text(lines, encoding="utf-8")


def _write_aligned(folder: Path, works: list[Members]) -> None:
    """The verses of each chapter that has equally many in both Bibles, which number some apart."""
    spanish, english = map(sword.chapters, works[:2])
    alike = [name for name in spanish if len(spanish[name]) == len(english.get(name, []))]
    for lang, chapters in (("es", spanish), ("en", english)):
        text = "".join(verse for name in alike for verse in chapters[name])
        (folder / f"verses.{lang}").write_text(text, encoding="utf-8")


def _write_sample(aligned: Path, count: int, folder: Path) -> None:
    """Evenly spread, from Genesis to Revelation."""
    for name in ("verses.es", "verses.en"):
        verses = (aligned / name).read_bytes().splitlines(keepends=True)
        if count > len(verses):
            raise InputError(f"data.verses={count}: the Bibles have {len(verses):,} in common")
        (folder / name).write_bytes(
            b"".join(verses[n * len(verses) // count] for n in range(count))
        )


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
