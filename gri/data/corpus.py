"""A corpus, streamed once into word ids on disk."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gri.core.cache import cached
from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.core.files import Files, checksum, each_file
from gri.core.printable import printable
from gri.core.sources import source_checksum
from gri.data.corpus_files import corpus_blocks
from gri.data.spellings import Numbering, word_numbers
from gri.data.tally import BOUNDARY, Tally, add_counts
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import VERSION, Normalizer
from gri.text.tokens import LINE_END
from gri.text.unspaced import Segmenter, is_unspaced, peek_lacks_spaces

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_SMALL = 2_000_000  # words
_BLOCK = 1 << 17  # characters, few enough to be worked on in the processor's cache

Tokenizer = Callable[[str], list[str]]


class Scale(NamedTuple):
    """Settings that suit a text's size."""

    min_count: int
    window: int
    sample: float
    epochs: int


def scale_of(tokens: int) -> Scale:
    """A small text can spare no words, and its nearest neighbours say most."""
    return Scale(3, 3, 3e-4, 15) if tokens < _SMALL else Scale(5, 5, 1e-4, 10)


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    counts: np.ndarray
    tokens: int  # in the text, those of rare words included
    folder: Path
    checksum: str  # of its ids, and so of all that training reads

    def __len__(self) -> int:
        """The number of ids, boundaries included."""
        return (self.folder / "ids.bin").stat().st_size // 4

    def rare_words(self) -> list[str]:
        """Those of the text that are not in the vocabulary."""
        return (self.folder / "rare.txt").read_text(encoding="utf-8").split()

    def read(self, starts: np.ndarray, length: int) -> np.ndarray:
        """Stretches of ids, each closed by a boundary.

        The file is mapped anew each time, so that pages already read do not stay resident.
        """
        ids = np.asarray(np.memmap(self.folder / "ids.bin", dtype=np.int32, mode="r"))
        end = np.array([BOUNDARY], dtype=np.int32)
        return np.concatenate([part for at in starts for part in (ids[at : at + length], end)])


def load_corpus(
    path: Files,
    min_count: int | None = 10,
    max_words: int = 200_000,
    encoding: str | None = None,
    tokenizer: str = "words",
    lang: str | None = None,
    normalization: int = VERSION,
    text_field: str | None = None,
    *,
    whole_words: Iterable[str] = (),
    rules: Normalizer | None = None,
) -> Corpus:
    """Encode a corpus, or take it from the cache if the same bytes were encoded before.

    `path` is a file, a folder, a glob, or several. `text_field` is for JSON Lines and ELAN.
    A `lang` that is written without spaces is cut into words, though never inside
    one of the `whole_words`. `rules` are an orthography's own, in place of the language's.
    """
    paths = each_file(path)
    normalizer = rules or Normalizer(lang, normalization)
    lang, normalization = normalizer.lang, normalizer.version
    normalizer = replace(normalizer, lang=lang if normalization > 1 else None)
    segmenter = Segmenter(normalizer, whole_words)

    def build(folder: Path) -> None:
        numbering = Numbering()
        blocks = corpus_blocks(paths, encoding, _BLOCK, text_field, lang)
        blocks = map(segmenter, blocks)
        if normalization > 1 and not is_unspaced(normalizer):
            blocks = _unless_unspaced(blocks, paths[0])
        if tokenizer == "words":
            numbers = word_numbers(blocks, numbering, normalizer)
        else:
            numbers = _line_numbers(blocks, numbering, tokenizer, lang or "en", normalizer)
        tally = Tally(numbering, _store(numbers, numbering, folder, paths[0].name))
        least = scale_of(int(tally.counts.sum())).min_count if min_count is None else min_count
        if normalization > 1:
            tally.settle(normalizer, least, has_compounds=tokenizer == "words")
        if (highest := tally.counts.max()) < max(least, 1):
            cause = f"no word reaches min_count={least}; the highest count is {highest}"
            raise InputError(cause, paths[0])
        _write_ids(folder, tally, tally.frequent(least)[:max_words], normalizer)

    language = None if tokenizer == "words" else lang
    settings = [FORMAT_VERSION, checksum(path), min_count, max_words, encoding, tokenizer, language]
    settings += [asdict(normalizer), text_field, source_checksum("text", "formats", "data")]
    settings += segmenter.identity
    return open_corpus(cached("corpora", settings, build))


def open_corpus(folder: Path) -> Corpus:
    try:
        index = json.loads((folder / "words.json").read_text(encoding="utf-8"))
        normalizer = Normalizer(**index.get("normalizer", {"version": 1}))
        vocabulary = Vocabulary(index["words"], normalizer)
        corpus = Corpus(
            vocabulary, np.array(index["counts"]), index["tokens"], folder, index["checksum"]
        )
        # The kernel does not check bounds, so a wrong id must never reach it.
        if checksum(folder / "ids.bin") == index["checksum"]:
            return corpus
    except (OSError, ValueError, KeyError, TypeError, InputError):
        pass
    raise InputError("this cache entry is damaged; delete it, and it will be made again", folder)


def _unless_unspaced(blocks: Iterator[str], path: Path) -> Iterator[str]:
    """Its clauses would be taken for words."""
    is_unspaced_text, blocks = peek_lacks_spaces(blocks, str)
    if is_unspaced_text:
        raise InputError(
            "this text has no spaces between its words. Segment it or, if it is in one of ja, zh, "
            "th, lo, km or my, give that language (data.source_lang, data.target_lang, or lang "
            "to embed)",
            path,
        )
    return blocks


def _line_numbers(
    blocks: Iterator[str], numbering: Numbering, name: str, lang: str, normalizer: Normalizer
) -> Iterator[np.ndarray]:
    from gri.text import paper_tokenizers

    make = {"moses": paper_tokenizers.moses, "indic": paper_tokenizers.indic}[name]
    tokenize: Tokenizer = make(lang, normalizer)
    for block in blocks:
        lines = ([LINE_END, *tokenize(line)] for line in block.split(LINE_END))
        yield numbering.of([*chain(*lines)][1:])


def _store(
    blocks: Iterator[np.ndarray], numbering: Numbering, folder: Path, name: str
) -> np.ndarray:
    """Write the numbers, which go by first appearance, and return the count of each."""
    counts, tokens = np.zeros(1, dtype=np.int64), 0
    with (folder / "numbers.bin").open("wb") as stream, progress_bar() as bar:
        task = bar.add_task(printable(f"Read {name}")[:18], total=None, note="")
        for numbers in blocks:
            stream.write(numbers.tobytes())
            if len(counts) < len(numbering):
                counts = np.pad(counts, (0, 2 * len(numbering) - len(counts)))
            tokens += add_counts(counts, numbers)
            bar.update(task, note=f"{tokens:,} words")
        bar.update(task, total=1, completed=1)
    counts[0] = 0
    return counts[: len(numbering)]


def _write_ids(folder: Path, tally: Tally, kept: np.ndarray, normalizer: Normalizer) -> None:
    digest = hashlib.sha256()
    with (folder / "numbers.bin").open("rb") as source, (folder / "ids.bin").open("wb") as sink:
        blocks = iter(lambda: source.read(1 << 20), b"")
        for ids in tally.to_ids((np.frombuffer(block, np.int32) for block in blocks), kept):
            sink.write(ids.data)
            digest.update(ids.data)
    (folder / "numbers.bin").unlink()
    words = list(tally.numbering)
    rare = np.setdiff1d(np.flatnonzero(tally.counts), kept).tolist()
    (folder / "rare.txt").write_text(" ".join(map(words.__getitem__, rare)), "utf-8", "replace")
    index = {
        "words": [words[number] for number in kept.tolist()],
        "counts": tally.counts[kept].tolist(),
        "tokens": int(tally.counts.sum()),
        "normalizer": asdict(normalizer),
        "checksum": digest.hexdigest(),
    }
    (folder / "words.json").write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")
