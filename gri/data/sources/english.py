"""The English that comes with gri: two dictionaries' definitions and examples, and a Bible.

A gloss is an everyday word, and these use more such words than news or an encyclopedia does.
"""

import gzip
import logging
import random
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from gri.core.cache import cached
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.sources import sword
from gri.data.sources.archives import DAMAGE, Members, from_debian, from_url

log = logging.getLogger(__name__)

_VERSION = 1
_WORDNET, _BIBLE, _WEBSTER = "wordnet-base", "sword-text-web", "dict-gcide"
_PUBLISHERS = {
    _WORDNET: "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
    _BIBLE: sword.WORLD_ENGLISH_BIBLE,
}
_HEAD = re.compile(r"(\S[^\\\n]*) \\[^\\]*\\[^\n]*")  # Word \Pro*nun"cia*tion\, n.
_ASIDE = re.compile(r"\[[^]]*]|\([^)]*\)|\\[^\\]*\\|--\s?[A-Z1-9].*|\bSee\b.*|\b(Syn|Note|Usage):")
_SENSE = re.compile(r"\d+\. ")
_LEAST_WORDS = 3


def english() -> Path:
    """Fetched into the cache at first use."""
    return cached("english", _VERSION, _write) / "english.txt"


def _write(folder: Path) -> None:
    works = _fetch()
    try:
        lines = [*_glosses(works[_WORDNET]), *sword.text(works[_BIBLE]).splitlines()]
        lines += _definitions(works[_WEBSTER]) if _WEBSTER in works else []
    except DAMAGE as error:
        raise InputError(f"the English corpus arrived damaged ({error}); try again") from None
    lines = list(dict.fromkeys(line for line in lines if len(line.split()) >= _LEAST_WORDS))
    random.Random(0).shuffle(lines)  # or the last work would have the last word in training
    (folder / "english.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _fetch() -> dict[str, Members]:
    try:
        with stderr.status("Fetching an English corpus through apt (25 MB)"):
            packages = from_debian([_WORDNET, _BIBLE, _WEBSTER])
        return {name: packages[name] for name in (_WORDNET, _BIBLE, _WEBSTER)}
    except (OSError, KeyError, tarfile.TarError) as error:
        log.info("apt cannot supply English (%s); asking for WordNet and the Bible alone", error)
    try:
        return {name: from_url(url) for name, url in _PUBLISHERS.items()}
    except InputError as error:
        raise InputError(f"{error}; give an English corpus of your own") from None


def _glosses(wordnet: Members) -> Iterator[str]:
    """Each synset's words with their definition, and then each of its examples."""
    for part in ("noun", "verb", "adj", "adv"):
        for line in wordnet[f"data.{part}"].decode().splitlines():
            fields, _, gloss = line.partition(" | ")
            if gloss:
                _, _, _, count, *rest = fields.split()
                words = ", ".join(rest[: 2 * int(count, 16) : 2]).replace("_", " ")
                definition, *examples = gloss.strip().split('; "')
                yield f"{_ASIDE.sub('', words)}: {definition}"
                yield from (each.partition('"')[0] for each in examples)


def _definitions(webster: Members) -> Iterator[str]:
    """Each paragraph, without etymology and authors. A sense comes after its headword."""
    headword = ""
    for paragraph in gzip.decompress(webster["gcide.dict.dz"]).decode("latin-1").split("\n\n"):
        if head := _HEAD.match(paragraph):
            headword = head[1].lower()
            # An etymology may begin on the headword's line and end on a later one.
            paragraph = re.sub(r"\[[^]]*]", "", paragraph).partition("\n")[2]
        text = " ".join(_ASIDE.sub(" ", " ".join(paragraph.split())).split())
        if head or _SENSE.match(text):
            text = f"{headword}: {_SENSE.sub('', text, 1)}"
        yield text.replace("{", "").replace("}", "")
