"""A text file, streamed once into word ids on disk."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from gri.core.cache import cached
from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.core.files import checksum, read_blocks
from gri.data.spellings import Numbering, word_numbers
from gri.data.vocabulary import Vocabulary
from gri.text.tokens import LINE_END

FORMAT_VERSION = 1
BOUNDARY = -1  # the id that ends a line
_BLOCK = 1 << 17  # characters, few enough to be worked on in the processor's cache

Tokenizer = Callable[[str], list[str]]


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    counts: np.ndarray
    tokens: int  # in the text, those of rare words included
    folder: Path

    def __len__(self) -> int:
        """The number of ids, boundaries included."""
        return (self.folder / "ids.bin").stat().st_size // 4

    def read(self, starts: np.ndarray, length: int) -> np.ndarray:
        """Stretches of ids, each closed by a boundary.

        The file is mapped anew each time, so that pages already read do not stay resident.
        """
        ids = np.memmap(self.folder / "ids.bin", dtype=np.int32, mode="r")
        end = np.array([BOUNDARY], dtype=np.int32)
        return np.concatenate([part for at in starts for part in (ids[at : at + length], end)])


def load_corpus(
    path: Path,
    min_count: int = 10,
    max_words: int = 200_000,
    encoding: str | None = None,
    tokenizer: str = "words",
    lang: str | None = None,
) -> Corpus:
    """Encode a text file, or take it from the cache if the same bytes were encoded before."""

    def build(folder: Path) -> None:
        _encode(path, encoding, _line_tokenizer(tokenizer, lang), min_count, max_words, folder)

    language = None if tokenizer == "words" else lang
    settings = FORMAT_VERSION, checksum(path), min_count, max_words, encoding, tokenizer, language
    return open_corpus(cached("corpora", settings, build))


def open_corpus(folder: Path) -> Corpus:
    try:
        index = json.loads((folder / "words.json").read_text(encoding="utf-8"))
        corpus = Corpus(
            Vocabulary(index["words"]), np.array(index["counts"]), index["tokens"], folder
        )
        # The kernel does not check bounds, so a wrong id must never reach it.
        if checksum(folder / "ids.bin") == index["checksum"]:
            return corpus
    except (OSError, ValueError, KeyError, InputError):
        pass
    raise InputError("this cache entry is damaged; delete it, and it will be made again", folder)


def _line_tokenizer(name: str, lang: str | None) -> Tokenizer | None:
    if name == "words":
        return None
    from gri.text import paper_tokenizers

    return {"moses": paper_tokenizers.moses, "indic": paper_tokenizers.indic}[name](lang or "en")


def _number(
    blocks: Iterator[str], tokenizer: Tokenizer | None, numbering: Numbering
) -> Iterator[np.ndarray]:
    if tokenizer is None:
        yield from word_numbers(blocks, numbering)
    else:
        for block in blocks:
            lines = ([LINE_END, *tokenizer(line)] for line in block.split(LINE_END))
            yield numbering.of([*chain(*lines)][1:])


def _encode(
    path: Path,
    encoding: str | None,
    tokenizer: Tokenizer | None,
    min_count: int,
    max_words: int,
    folder: Path,
) -> None:
    numbering = Numbering()
    counts, tokens = np.zeros(0, dtype=np.int64), 0
    with (folder / "numbers.bin").open("wb") as stream, progress_bar() as bar:
        task = bar.add_task(f"Read {path.name}"[:18], total=None, note="")
        for numbers in _number(read_blocks(path, encoding, _BLOCK), tokenizer, numbering):
            stream.write(numbers.tobytes())
            if len(counts) < len(numbering):
                counts = np.pad(counts, (0, 2 * len(numbering) - len(counts)))
            np.add.at(counts, numbers, 1)
            tokens += int(np.count_nonzero(numbers))
            bar.update(task, note=f"{tokens:,} words")
        bar.update(task, total=1, completed=1)

    counts[0] = 0
    kept = np.argsort(-counts, kind="stable")[: min(max_words, int((counts >= min_count).sum()))]
    if not len(kept):
        cause = f"no word reaches min_count={min_count}; the highest count is {counts.max()}"
        raise InputError(cause, path)
    _renumber(folder, kept, len(counts))
    words = list(numbering)
    index = {
        "words": [words[number] for number in kept],
        "counts": counts[kept].tolist(),
        "tokens": tokens,
        "checksum": checksum(folder / "ids.bin"),
    }
    (folder / "words.json").write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")


def _renumber(folder: Path, kept: np.ndarray, numbers: int) -> None:
    """Turn numbers by first appearance into ids by frequency, less rare words and blank lines."""
    rare = BOUNDARY - 1
    id_of = np.full(numbers, rare, dtype=np.int32)
    id_of[kept], id_of[0] = np.arange(len(kept)), BOUNDARY
    last = BOUNDARY
    with (folder / "numbers.bin").open("rb") as source, (folder / "ids.bin").open("wb") as sink:
        while block := source.read(1 << 22):
            ids = id_of[np.frombuffer(block, dtype=np.int32)]
            ids = np.append(np.int32(last), ids[ids != rare])
            sink.write(ids[1:][(ids[1:] != BOUNDARY) | (ids[:-1] != BOUNDARY)].tobytes())
            last = ids[-1]
        if last != BOUNDARY:
            sink.write(np.int32(BOUNDARY).tobytes())
    (folder / "numbers.bin").unlink()
