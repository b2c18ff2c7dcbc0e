"""The sparse index: how often each term occurs in each document."""

import json
import zlib
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from gri.clir.search.analysis import CHARACTER_MARK, Analyzer
from gri.clir.search.engine.archive import map_array, write_aligned
from gri.core.errors import InputError, newer_format
from gri.core.files import writing
from gri.text.equivalents import without_marks
from gri.text.normalizer import Normalizer

# Version 1 records no normalisation, and has the first. From 3 on, `stem` may list a run's affixes.
# Version 4 has all the fields of its normaliser.
FORMAT_VERSION = 4
_BATCH_DOCUMENTS = 5_000  # whose tokens are in memory at once
_NORMALIZED_TOGETHER = 200  # documents; enough to share the cost of each rule
# A wrong bit in a zip's flags reads as a password or an unknown packing: a RuntimeError.
_SIGNS_OF_DAMAGE = ValueError, KeyError, TypeError, EOFError, RuntimeError, BadZipFile, zlib.error


@dataclass(frozen=True, eq=False)
class Index:
    analyzer: Analyzer
    documents: list[str]
    terms: dict[str, int]
    counts: sparse.csc_array  # [documents, terms]

    @classmethod
    def build(cls, documents: Iterable[tuple[str, str]], analyzer: Analyzer) -> "Index":
        """Stream (id, text) pairs. Only the counts stay in memory."""
        names: list[str] = []
        numbering = _Numbering(analyzer)
        batches = list(_count(iter(documents), names, numbering))
        if not numbering.terms:
            raise InputError("the documents hold no words")
        for batch in batches:
            batch.resize(batch.shape[0], len(numbering.terms))
        by_document = sparse.vstack(batches, format="csr")
        batches.clear()
        return cls(analyzer, names, numbering.terms, by_document.tocsc())

    @classmethod
    def load(cls, path: Path) -> "Index":
        """The counts are mapped into memory, and cannot be written to."""
        with _opened(path) as (head, stream):
            counts = _mapped_counts(stream, len(head["documents"]), len(head["terms"]))
            terms = {term: number for number, term in enumerate(head["terms"])}
            return cls(Analyzer(**head["analyzer"]), head["documents"], terms, counts)

    @staticmethod
    def language(path: Path) -> str:
        """That of a saved index, without loading its counts."""
        with _opened(path) as (head, _):
            return head["analyzer"]["lang"]

    @staticmethod
    def normalizer(path: Path) -> Normalizer:
        """That of a saved index, without loading its counts."""
        with _opened(path) as (head, _):
            return head["analyzer"]["rules"]

    def save(self, path: Path) -> None:
        head = {
            "format_version": FORMAT_VERSION,
            "analyzer": {
                "lang": self.analyzer.lang,
                "tokens": self.analyzer.tokens,
                "stem": self.analyzer.stems,
                "dictionary": self.analyzer.dictionary,
                "rules": asdict(self.analyzer.normalizer),
            },
            "documents": self.documents,
            "terms": list(self.terms),
        }
        arrays = {
            "head": np.frombuffer(json.dumps(head).encode(), np.uint8),
            "counts": self.counts.data,
            "documents": self.counts.indices,
            "starts": self.counts.indptr,
        }
        with writing(path) as draft, draft.open("wb") as stream:
            write_aligned(stream, arrays)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """The counts that feedback and the predictors read."""
        rows = self.counts.tocsr()
        if self.analyzer.counts_characters:
            rows.data *= self._is_own_term[rows.indices]
            rows.eliminate_zeros()
        return rows

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.counts @ self._is_own_term.astype(self.counts.dtype)

    @cached_property
    def _is_own_term(self) -> np.ndarray:
        """A marked character repeats what the bigrams hold, and so is no part of a document."""
        if not self.analyzer.counts_characters:
            return np.ones(len(self.terms), bool)
        return np.array([not term.startswith(CHARACTER_MARK) for term in self.terms])

    @cached_property
    def size(self) -> int:
        return int(self.lengths.sum(dtype=np.int64))

    @cached_property
    def document_frequency(self) -> np.ndarray:
        return np.diff(self.counts.indptr)

    @cached_property
    def collection_frequency(self) -> np.ndarray:
        return np.ones(len(self), self.counts.dtype) @ self.counts

    def postings(self, term: int) -> slice:
        """Where a term's documents and counts lie in `counts.indices` and `counts.data`."""
        return slice(self.counts.indptr[term], self.counts.indptr[term + 1])

    def terms_of(self, text: str) -> list[str]:
        """A query's. One that no document has loses the tone marks that documents do not write."""
        terms = self.analyzer.terms(text)
        if text.isascii() or all(term in self.terms for term in terms):
            return terms
        unmarked = self.analyzer.terms(without_marks(text, self._optional_marks))
        both = zip(terms, unmarked, strict=False)
        return (
            [a if a in self.terms else b for a, b in both] if len(unmarked) == len(terms) else terms
        )

    @cached_property
    def _optional_marks(self) -> str:
        return self.analyzer.normalizer.for_text(self.terms).optional

    def documents_with(self, text: str) -> int:
        """How many documents hold every term of a word or phrase."""
        terms = self.terms_of(text)
        if not terms or not all(term in self.terms for term in terms):
            return 0
        postings = (self.counts.indices[self.postings(self.terms[term])] for term in terms)
        return len(reduce(np.intersect1d, postings))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, IO[bytes]]]:
    try:
        with path.open("rb") as stream:
            head = json.loads(map_array(stream, "head").tobytes())
            if head["format_version"] > FORMAT_VERSION:
                raise newer_format(path)
            analyzer = head["analyzer"]
            version = analyzer.pop("normalization", 1)
            rules = analyzer.get("rules") or {"lang": analyzer["lang"], "version": version}
            analyzer["rules"] = Normalizer(**rules)
            yield head, stream
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", path) from None
    except _SIGNS_OF_DAMAGE:
        raise InputError("not a whole index; `gri clir index` makes one", path) from None


def _mapped_counts(stream: IO[bytes], documents: int, terms: int) -> sparse.csc_array:
    """They are checked in full, since SciPy's loops and MaxScore's check no bounds."""
    parts = tuple(map_array(stream, name) for name in ("counts", "documents", "starts"))
    if any(part.dtype.kind != "i" for part in parts):
        raise TypeError("not whole numbers")
    counts = sparse.csc_array(parts, shape=(documents, terms))
    # SciPy checks the starts only if the last is above 0, and their differences may overflow.
    if counts.indptr.min() < 0 or counts.data.min() < 1:
        raise ValueError("a negative start or an empty posting")
    counts.check_format()
    if not counts.has_canonical_format:
        raise ValueError("postings out of order")
    return counts


class _Numbering(dict[str, int]):
    """Token -> term number, so that each distinct token is stemmed only once."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.terms: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        self[token] = self.terms.setdefault(self.analyzer.stem(token), len(self.terms))
        return self[token]


def _tokenized(
    documents: Iterator[tuple[str, str]], analyzer: Analyzer
) -> Iterator[tuple[str, list[str]]]:
    while batch := list(islice(documents, _NORMALIZED_TOGETHER)):
        names, texts = zip(*batch, strict=True)
        yield from zip(names, analyzer.document_tokens(texts), strict=True)


def _count(
    documents: Iterator[tuple[str, str]], names: list[str], numbering: _Numbering
) -> Iterator[sparse.csr_array]:
    """Term counts, a batch of documents at a time. Each document's id is added to `names`."""
    tokenized = _tokenized(documents, numbering.analyzer)
    while True:
        terms, ends = array("i"), array("i", [0])
        for name, tokens in islice(tokenized, _BATCH_DOCUMENTS):
            names.append(name)
            terms.fromlist(list(map(numbering.__getitem__, tokens)))
            ends.append(len(terms))
        if len(ends) == 1:
            return
        ones = np.ones(len(terms), np.int32)
        shape = len(ends) - 1, len(numbering.terms)
        # Transposing brings a term's repeats together in linear time, where a sort would not.
        counts = sparse.csr_array((ones, np.asarray(terms), np.asarray(ends)), shape).tocsc()
        counts.sum_duplicates()
        yield counts.tocsr()
