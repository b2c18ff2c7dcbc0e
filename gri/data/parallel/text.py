"""Lines that translate each other: in two files or Bibles, or in one, and cut into words."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from gri.core.errors import InputError
from gri.core.files import read_lines, refuse_pipe
from gri.data.corpus_files import text_files
from gri.data.vocabulary import Vocabulary
from gri.formats import scripture, xml
from gri.formats.headings import Languages, find_layout
from gri.formats.kinds import Kind, refusal
from gri.formats.scripture import Verse
from gri.formats.transcripts import flextext_sentences, tmx_sentences
from gri.formats.word_lists import text_rows
from gri.formats.workbooks import is_workbook, workbook_rows
from gri.text.languages import is_known
from gri.text.tokens import LINE_END
from gri.text.unspaced import Segmenter
from gri.text.word_breaks import pieces

log = logging.getLogger(__name__)

# Time and memory grow with the product of two lines' sizes. This sum of them, in bytes of UTF-8,
# is a little over a Bible's.
_MOST_WORK = 7 * 10**8
_LONGEST_LINE = 5000  # bytes; a longer line is a page, in which any word meets any other


_MOST = 0.9  # of a file's lines have an id, if it is a file of ids and texts


class LinePair(NamedTuple):
    place: str  # in the source, as `line 22` or `RUT 1:3`
    source: str
    target: str


@dataclass(frozen=True)
class ParallelText:
    source_path: Path
    target_path: Path
    lines: list[LinePair]

    @classmethod
    def named_in(
        cls, files: Mapping[str, Any], langs: Languages, encoding: str | None
    ) -> Self | None:
        """By the keys `parallel`, or `parallel_source` and `parallel_target`."""
        source, target, both = map(files.get, ("parallel_source", "parallel_target", "parallel"))
        require_both(source, target, both)
        if both:
            return cls._usable(both, both, _in_one_file(both, langs, encoding))
        return cls.read(source, target, encoding) if source and target else None

    @classmethod
    def read(cls, source_path: Path, target_path: Path, encoding: str | None = None) -> Self:
        """Verses and lines with ids are joined by those, and other lines by their places."""
        sides = [_side(path, encoding) for path in (source_path, target_path)]
        return cls._usable(source_path, target_path, _joined(*sides))

    @classmethod
    def _usable(cls, source_path: Path, target_path: Path, paired: list[LinePair]) -> Self:
        """Without lines that are empty on either side, untranslated, repeated or too long."""
        distinct: dict[tuple[str, str], LinePair] = {}
        for line in paired:
            if line.source != line.target:
                distinct.setdefault((line.source, line.target), line)
        if not distinct:
            raise InputError(f"has the same lines as {target_path}, not translated", source_path)
        return cls(source_path, target_path, _affordable(list(distinct.values()), source_path))


def require_both(source: object, target: object, both: object = None) -> None:
    if both and (source or target):
        raise InputError("give either data.parallel=, or data.parallel_source= and its target")
    if bool(source) != bool(target):
        raise InputError("give data.parallel_source= and data.parallel_target= together")


def words_of(
    lines: Sequence[str],
    vocabulary: Vocabulary,
    tokenizer: str = "words",
    whole_words: Iterable[str] | None = (),
) -> list[list[str]]:
    """Each line's words, cut and spelt as those of the corpus that gave this vocabulary.

    A language without spaces is segmented around `whole_words`, unless they are None.
    """
    normalizer = vocabulary.normalizer
    if whole_words is not None and lines:
        lines = Segmenter(normalizer, whole_words)(LINE_END.join(lines)).split(LINE_END)
    tokenize: Callable[[str], list[str]] = normalizer.spelt_lines
    if tokenizer != "words":
        from gri.text import paper_tokenizers

        make = {"moses": paper_tokenizers.moses, "indic": paper_tokenizers.indic}[tokenizer]
        tokenize = make(normalizer.lang or "en", normalizer)

    def as_in_corpus(token: str) -> list[str]:
        if (row := vocabulary.find(token)) is not None:
            return [vocabulary[row]]
        if tokenizer == "words" and (parts := pieces(token))[1:]:  # a rare compound gives way
            return [word for part in parts for word in as_in_corpus(part)]
        return [token]

    tokens = [tokenize(line) for line in lines]
    words = {token: as_in_corpus(token) for token in set().union(*tokens)}
    return [[word for token in line for word in words[token]] for line in tokens]


class _Side(NamedTuple):
    path: Path
    lines: list[str]
    by_id: dict[str, str]  # if its lines have ids
    verses: list[Verse]  # if those are references, or it is a Bible


def _side(path: Path, encoding: str | None) -> _Side:
    refuse_pipe(path)
    files, lines = text_files(path), []
    for file, kind in files.items():
        if kind and kind not in scripture.KINDS:
            advice = "parallel= takes TMX and FLExText, which hold both sides"
            raise refusal(kind, file, "one side of aligned text", advice)
    if books := [(file, kind) for file, kind in files.items() if kind]:
        return _Side(path, [], {}, [v for b in books for v in scripture.read_verses(*b, encoding)])
    for file in files:
        lines += [line.strip(" \r") for _, line in read_lines(file, encoding, with_blanks=True)]
    rows = [line.partition("\t") for line in lines if line.strip()]
    by_id = {name.strip(): text.strip() for name, _, text in reversed(rows) if _is_id(name)}
    if len(by_id) < _MOST * len(rows) - 1 or 2 * sum(map(bool, by_id.values())) <= len(rows):
        return _Side(path, [line.strip() for line in lines], {}, [])
    by_id = {name.strip(): by_id[name.strip()] for name, _, _ in rows if _is_id(name)}
    verses = list(filter(None, map(Verse.at, by_id, by_id.values())))
    texts = [line.partition("\t")[2].strip() for line in lines]
    return _Side(path, texts, by_id, verses if len(verses) >= _MOST * len(by_id) else [])


def _is_id(cell: str) -> bool:
    return len(cell.split()) <= 4 and any(map(str.isdigit, cell))


def _joined(source: _Side, target: _Side) -> list[LinePair]:
    if source.verses and target.verses:
        both = scripture.joined(source.verses, target.verses)
        lines = [LinePair(one.reference, one.text, other.text) for one, other in both]
        ours, theirs = source.verses[0].reference, target.verses[0].reference
    elif source.by_id and target.by_id:
        shared = (name for name, text in source.by_id.items() if text and target.by_id.get(name))
        lines = [LinePair(name, source.by_id[name], target.by_id[name]) for name in shared]
        ours, theirs = next(iter(source.by_id)), next(iter(target.by_id))
    elif source.lines and target.lines:
        return _by_place(source, target)
    else:
        bible, other = (source, target) if target.lines else (target, source)
        advice = "give USFM, or lines that start with a reference and a tab, as in GEN 1:1"
        cause = f"has no verses to join with those of {bible.path}; {advice}"
        raise InputError(
            cause if bible.verses else "has no verses", other.path if bible.verses else bible.path
        )
    if not lines:
        cause = f"shares no verse or id with {target.path}: they start at {ours} and at {theirs}"
        raise InputError(cause, source.path)
    log.info("%s: %s lines are in %s too", source.path.name, f"{len(lines):,}", target.path.name)
    return lines


def _in_one_file(path: Path, langs: Languages, encoding: str | None) -> list[LinePair]:
    lines = []
    for file, kind in text_files(path).items():
        if kind in (Kind.TMX, Kind.FLEXTEXT):
            rows = _sentences(file, kind, langs)
        elif kind:
            advice = (
                "give TMX, FLExText or a table, or two Bibles as parallel_source= and its target"
            )
            raise refusal(kind, file, "aligned text", advice)
        else:
            rows = _table(file, langs, encoding)
        spaced = ((n, " ".join(ours.split()), " ".join(its.split())) for n, ours, its in rows)
        lines += [LinePair(f"line {n}", ours, its) for n, ours, its in spaced if ours and its]
    if not lines:
        raise InputError("no line has both a text and its translation", path)
    return lines


def _sentences(file: Path, kind: str | None, langs: Languages) -> list[tuple[int, str, str]]:
    sentences = tmx_sentences(file) if kind == Kind.TMX else flextext_sentences(file)
    tags = list(dict.fromkeys(tag for each in sentences for tag in each.texts))
    wanted: list[int | str | None] = [lang if is_known(lang) else None for lang in langs]
    if kind == Kind.FLEXTEXT and not any(xml.is_language(t, str(wanted[0])) for t in tags):
        wanted[0] = 1  # FieldWorks may know the language only by a private code
    sides = xml.two_languages(tags, wanted, file, "source_lang=es target_lang=en")

    def text(texts: dict[str, str], side: list[str]) -> str:
        return next(filter(None, map(texts.get, side)), "")

    return [(line, text(texts, sides[0]), text(texts, sides[1])) for line, texts in sentences]


def _table(file: Path, langs: Languages, encoding: str | None) -> list[tuple[int, str, str]]:
    """Its first two columns of text, unless a header names the languages."""
    if is_workbook(file):
        rows = workbook_rows(file)
    else:
        rows = text_rows(list(read_lines(file, encoding)), file, has_sentences=True)
    if sum(len(cells) > 2 and _is_id(cells[0]) for _, cells in rows) >= _MOST * len(rows) - 1 > 0:
        rows = [(line, cells[1:]) for line, cells in rows]
    source, target, _, header = find_layout(rows, None, langs, file)
    body = rows if header is None else rows[header + 1 :]
    return [(n, cells[source], cells[target]) for n, cells in body if cells[max(source, target) :]]


def _by_place(source: _Side, target: _Side) -> list[LinePair]:
    """An empty line may stand for a missing translation, or only space the text."""
    (source_path, sources, *_), (target_path, targets, *_) = source, target
    ours, theirs = ([at for at, line in enumerate(side) if line] for side in (sources, targets))
    readings = []
    if len(sources) == len(targets) or ours[-1] == theirs[-1]:
        readings.append([(at, at) for at in sorted(set(ours) & set(theirs))])
    if len(ours) == len(theirs):
        readings.append(list(zip(ours, theirs, strict=True)))
    if not any(readings):
        raise InputError(
            f"has {_counted(sources)}, but {target_path} has {_counted(targets)}; "
            "each line must stand at the same place as its translation",
            source_path,
        )

    def mismatch(reading: list[tuple[int, int]]) -> float:
        """Translations keep to one ratio of lengths (Gale and Church, 1993)."""
        return float(np.log([len(sources[s]) / len(targets[t]) for s, t in reading]).var())

    best = min(filter(None, readings), key=mismatch)
    return [LinePair(f"line {s + 1}", sources[s], targets[t]) for s, t in best]


def _counted(lines: list[str]) -> str:
    empty = lines.count("")
    return f"{len(lines):,} lines" + (f" ({empty:,} of them empty)" if empty else "")


def _affordable(lines: list[LinePair], path: Path) -> list[LinePair]:
    sizes = np.array([[len(line.source.encode()), len(line.target.encode())] for line in lines])
    fits = sizes.max(axis=1) <= _LONGEST_LINE
    if not fits.all():
        cause = f"{(~fits).sum():,} lines are too long to align (first at "
        cause += f"{lines[fits.argmin()].place}); give a sentence or a verse a line"
        if not fits.any():
            raise InputError(cause, path)
        log.warning("%s: %s", path, cause)
    step = math.ceil(sizes[fits].prod(axis=1).sum() / _MOST_WORK)
    if step > 1:
        log.info("%s: one line in %d is aligned, which is enough for seeds", path.name, step)
    return [lines[at] for at in np.flatnonzero(fits)[::step]]
