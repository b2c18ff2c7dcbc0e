"""Vector files: word2vec's text and binary forms, fastText's `.vec` and GloVe."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO

import numpy as np
import torch
from numba import njit
from xopen import xopen

from gri.core.cache import kept
from gri.core.errors import InputError
from gri.core.files import read_lines, reading, refuse_pipe, writing, wrong_encoding
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)

MAX_DIMENSIONS = 16_384
MAX_WORDS = 100_000_000

_MAX_WORD_BYTES = 10_000
_BATCH_ROWS = 1024
_HEADER = re.compile(r"\s*(\d{1,30})[ \t]+(\d{1,30})\s*", re.ASCII)
# Only these part a word from its numbers: U+00A0, U+0085 and U+2028 occur inside real words.
_GAP = re.compile("[ \t]+")
_WORD_END = re.compile("[ \t\r\n]")
_LONGEST_NUMBER = len(" -0.123456")
_THREE_DIGITS = np.array([list(b"%03d" % n) for n in range(1000)], dtype=np.uint8)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
# Bytes that cannot be decoded are kept as surrogates, so that a cut word costs only its row.
_KEEP_BYTES = "surrogateescape"
_UNDECODED = re.compile("[\udc80-\udcff]")
_CUT_WORD = re.compile("[^\udc80-\udcff]+[\udc80-\udcff]{1,3}")
_FASTTEXT = "this is a whole fastText model; give the .vec file that goes with it"
_PICKLE = "this is a pickled model; export it with gensim's save_word2vec_format"
_MODEL_OPENINGS = {
    rb"\xba\x16\x4f\x2f": _FASTTEXT,
    # Before it had a signature: six small integers, then the numbers of the loss and the model.
    rb"(..\0\0){6}([\1-\4]\0\0\0){2}": _FASTTEXT,
    rb"\x80[\2-\5]": _PICKLE,
    rb"ccopy_reg\n|\(?[ci]gensim\.[\w.]+\n": _PICKLE,  # protocols 0 and 1
    rb"\x93NUMPY": "this is a NumPy array, which has no words; save it in word2vec's format",
}

_ANY_LANGUAGE = Normalizer()

_Row = tuple[str, bytes]  # a word and its float32 values


def read_vectors(
    path: str | Path,
    limit: int | None = None,
    encoding: str | None = None,
    rules: Normalizer = _ANY_LANGUAGE,
) -> Vectors:
    """The first `limit` distinct words of a vector file. The rest of the file is not read."""
    if limit is not None and limit < 1:
        raise InputError(f"the vocabulary limit is {limit}; it must be at least 1")
    return kept(_parse, _copy, path, limit, encoding, rules)


def _copy(vectors: Vectors) -> Vectors:
    return Vectors(vectors.vocabulary, vectors.matrix.clone())


def _parse(path: str | Path, limit: int | None, encoding: str | None, rules: Normalizer) -> Vectors:
    refuse_pipe(path)
    rows = _binary_rows(path, encoding) if _is_binary(path) else _text_rows(path, encoding, limit)
    words: dict[str, None] = {}
    values = bytearray()  # grows in place, so no header's claim is ever allocated
    repeats, broken = [], 0
    for spelling, vector in rows:
        if _is_broken(spelling, path, encoding):
            broken += 1
            continue
        word = unicodedata.normalize("NFC", spelling)
        if word in words:
            repeats.append(word)
            continue
        words[word] = None
        values += vector
        if len(words) == limit:
            break
    if not words:
        raise InputError("the file holds no vectors", path)
    if len(words) > 1 and all("." in word and _is_number(word) for word in words):
        raise InputError("the rows hold only numbers; each must start with its word", path)
    if broken:
        log.warning("%s: skipped %d words that are empty or cut in mid-character", path, broken)
    if repeats:
        message = "%s: %d rows repeat a word, such as '%s'; its first row is used"
        log.warning(message, path, len(repeats), repeats[0])
    matrix = torch.frombuffer(values, dtype=torch.float32).view(len(words), -1)
    return Vectors(Vocabulary(words, rules), matrix)


def write_vectors(path: str | Path, vectors: Vectors) -> None:
    """Write word2vec text, each value to within 1/10,000 of the largest in its row."""
    matrix = vectors.matrix.detach().float().cpu().numpy()
    # Other readers of the format end a word at the first space.
    words = (_WORD_END.sub("_", word).encode() for word in vectors.vocabulary)
    with writing(path) as draft, xopen(draft, "wb", threads=0) as stream:
        stream.write(b"%d %d\n" % matrix.shape)
        for start in range(0, len(matrix), _BATCH_ROWS):
            block = matrix[start : start + _BATCH_ROWS]
            if not np.isfinite(block).all():
                raise InputError("not written: the vectors hold NaN or infinity", path)
            lines = zip(islice(words, len(block)), _formatted(block), strict=True)
            stream.write(b"".join(part for line in lines for part in (*line, b"\n")))


def _is_broken(word: str, path: str | Path, encoding: str | None) -> bool:
    """Whether a word is empty, or cut short as word2vec's C tool cuts long ones."""
    is_undecoded = bool(_UNDECODED.search(word))
    if is_undecoded and not _CUT_WORD.fullmatch(word):
        raise wrong_encoding(path, encoding)
    return is_undecoded or not word


def _formatted(block: np.ndarray) -> Iterator[bytes | memoryview]:
    """Each row's numbers as text. Those that six decimals do not suit get an exponent."""
    text = np.empty((len(block), _LONGEST_NUMBER * block.shape[1]), dtype=np.uint8)
    peaks = np.abs(block).max(axis=1)
    suits = (peaks >= 0.01) & (peaks <= 9)
    lengths = _six_decimals(np.ascontiguousarray(block * suits[:, None]), _THREE_DIGITS, text)
    for row, digits, length, is_done in zip(block, text, lengths, suits, strict=True):
        yield digits.data[:length] if is_done else b"".join(b" %.8e" % x for x in row.tolist())


@njit(cache=True, nogil=True)
def _six_decimals(block: np.ndarray, three_digits: np.ndarray, text: np.ndarray) -> np.ndarray:
    """` %f` of each value, many times as fast. Returns how much of each row of `text` is used."""
    lengths = np.empty(len(block), np.int64)
    for row in range(len(block)):
        line, at = text[row], 0
        for value in block[row]:
            line[at], line[at + 1] = 32, 45  # a space, and a minus that a digit may overwrite
            at += 1 + (value < 0)
            millionths = np.uint32(abs(value) * 1e6 + 0.5)
            line[at], line[at + 1] = 48 + millionths // 1_000_000, 46  # a digit and a point
            for n in range(3):
                line[at + 2 + n] = three_digits[millionths // 1000 % 1000, n]
                line[at + 5 + n] = three_digits[millionths % 1000, n]
            at += 8
        lengths[row] = at
    return lengths


def _is_binary(path: str | Path) -> bool:
    """Both word2vec forms go under any file name, so the first row has to tell."""
    with reading(path, binary=True) as stream:
        opening = stream.read(1 << 18)
    for signature, cause in _MODEL_OPENINGS.items():
        if re.match(signature, opening, re.DOTALL):
            raise InputError(cause, path)
    first, _, body = opening.partition(b"\n")
    header = _HEADER.fullmatch(first.decode("latin-1"))
    if not header:
        return False
    dimensions = int(header[2])
    fields = body.lstrip().partition(b"\n")[0].split()
    ends_in_number = len(fields) > 1 and _is_number(fields[-1].decode("latin-1"))
    # The four bytes of a lone binary value may spell a number by chance; more cannot.
    if ends_in_number and len(fields) > dimensions and (dimensions > 1 or len(fields[-1]) > 4):
        return False
    values = body.partition(b" ")[2]
    is_garbled = not ends_in_number and not values[: 4 * dimensions].isascii()
    return is_garbled or bool(_CONTROL_BYTE.search(values[:4096]))


def _binary_rows(path: str | Path, encoding: str | None) -> Iterator[_Row]:
    with reading(path, encoding, binary=True) as stream:
        claimed, dimensions = map(int, stream.readline().split())
        _check_size(claimed, dimensions, path, 1)
        records, number = islice(_records(stream, 4 * dimensions), claimed), 0
        for number, (spelling, vector) in enumerate(records, 1):
            if not np.isfinite(np.frombuffer(vector, np.float32)).all():
                raise InputError(f"row {number} holds NaN or infinity", path)
            yield spelling.decode(encoding or "utf-8", _KEEP_BYTES), vector
    if number < claimed:
        raise InputError(f"the file ends after {number} of the {claimed} rows in its header", path)


def _records(stream: IO[bytes], size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each word with the `size` bytes after it, up to the first record that is not whole."""
    buffer, start = b"", 0
    while True:
        if len(buffer) - start <= _MAX_WORD_BYTES + size:
            buffer, start = buffer[start:] + stream.read(1 << 20), 0
        space = buffer.find(b" ", start, start + _MAX_WORD_BYTES)
        end = space + 1 + size
        if space < 0 or end > len(buffer):
            return
        yield buffer[start:space].lstrip(b"\n"), buffer[space + 1 : end]
        start = end


def _text_rows(path: str | Path, encoding: str | None, limit: int | None) -> Iterator[_Row]:
    lines = read_lines(path, encoding, _KEEP_BYTES)
    number, first = next(lines)
    if header := _HEADER.fullmatch(first):
        claimed, dimensions = int(header[1]), int(header[2])
    else:
        claimed, dimensions = 0, _count_numbers(first, path, number)
        lines = chain([(number, first)], lines)
    _check_size(claimed, dimensions, path, number)
    count = 0
    while batch := list(islice(lines, min(_BATCH_ROWS, max(1, (limit or MAX_WORDS) - count)))):
        count, number = count + len(batch), batch[-1][0]
        yield from _parse_batch(batch, dimensions, path)
    if count < claimed:
        cause = f"the file ends after {count} of the {claimed} rows in its header"
        raise InputError(cause, path, number)
    if header and count > claimed:
        log.warning("%s: read %d rows, though the header says %d", path, count, claimed)


def _count_numbers(line: str, path: str | Path, number: int) -> int:
    """The dimensions of a file that has no header, by its first line."""
    numbers = list(
        dropwhile(lambda field: not _is_number(field), _GAP.split(line.strip(" \t"))[1:])
    )
    if not numbers:
        cause = "these are not vectors: expected a word and its numbers, with spaces between"
        raise InputError(cause, path, number)
    return len(numbers)


def _parse_batch(batch: list[tuple[int, str]], dimensions: int, path: str | Path) -> list[_Row]:
    """Parse in one call; only a batch with something odd in it goes line by line."""
    try:
        words, numbers = zip(*(_GAP.split(line.strip(" \t"), 1) for _, line in batch), strict=True)
        if all(map(str.strip, numbers)):
            matrix = np.loadtxt(numbers, dtype=np.float32, comments=None, ndmin=2)
            if matrix.shape == (len(batch), dimensions) and np.isfinite(matrix).all():
                return list(zip(words, map(np.ndarray.tobytes, matrix), strict=True))
    except ValueError:
        pass
    return [_parse_line(line, dimensions, path, number) for number, line in batch]


def _parse_line(line: str, dimensions: int, path: str | Path, number: int) -> _Row:
    fields = _GAP.split(line.strip(" \t"))
    word, numbers = fields[:-dimensions], fields[-dimensions:]
    # GloVe has words with spaces in them, such as `. . .`; one that ends in a number is a long row.
    is_wordless = len(fields) == dimensions and line[0] in " \t"
    if not (word or is_wordless) or (len(word) > 1 and _is_number(word[-1])):
        raise InputError(f"{len(fields) - 1} numbers where {dimensions} are due", path, number)
    for field in numbers:
        if not _is_number(field) or not abs(float(field)) <= float(np.finfo(np.float32).max):
            raise InputError(f"'{field[:30]}' is not a finite number", path, number)
    return " ".join(word), np.array(list(map(float, numbers)), dtype=np.float32).tobytes()


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _check_size(words: int, dimensions: int, path: str | Path, line: int) -> None:
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        cause = f"{dimensions} dimensions; vectors must have from 1 to {MAX_DIMENSIONS:,}"
        raise InputError(cause, path, line)
    if words > MAX_WORDS:
        raise InputError(f"the header claims {words} words; the limit is {MAX_WORDS:,}", path, line)
