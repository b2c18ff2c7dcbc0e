"""What a glossary is made from: a run's words, its seeds, and the corpora it was trained on."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.errors import InputError
from gri.core.files import checksum
from gri.data.corpus import load_corpus
from gri.data.corpus_files import corpus_blocks, corpus_opening
from gri.data.embeddings import Embeddings
from gri.data.sources import DataFiles
from gri.formats.entries import Entry
from gri.glossary.options import ExportOptions
from gri.induction.retrieval import Translator
from gri.language.language import Language
from gri.lexicon.lexicon import Cell, WordPairs
from gri.runs.identity import is_shipped
from gri.runs.parts import build
from gri.runs.run import Run
from gri.text.tokens import LINE_END

log = logging.getLogger(__name__)

BLOCK = 1 << 18  # characters
MOST_COUNTED = 1_000_000  # words, which is more than vector files are read for


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str | None = None
    field: str | None = None  # of JSON Lines or ELAN
    lang: str | None = None

    def blocks(self) -> Iterator[str]:
        """Of whole lines, but for a line that is longer than a block."""
        unfinished = ""
        for block in corpus_blocks(self.path, self.encoding, BLOCK, self.field, self.lang):
            end = block.rfind(LINE_END) + 1 or len(block)
            yield unfinished + block[:end]
            unfinished = block[end:]
        yield unfinished


@dataclass(frozen=True)
class Materials:
    """Each pair has the headwords' side first, which for `reverse=true` is the run's target."""

    translator: Translator
    side: Embeddings
    languages: tuple[Language, Language]
    texts: tuple[Text | None, Text | None]
    seeds: WordPairs
    lines: WordPairs  # aligned
    entries: Sequence[Entry]  # of the user's dictionaries
    cells: Sequence[Cell]  # of editors

    @classmethod
    def of(cls, run: Run, options: ExportOptions) -> Self:
        trained, step = run.trained, -1 if options.reverse else 1
        splits, (ours, theirs) = trained.splits, ("source", "target")[::step]
        texts = find_text(run, f"{ours}_text", options), find_text(run, f"{theirs}_text", options)

        def turned(pairs: WordPairs) -> WordPairs:
            return tuple((to, word) for word, to in pairs) if options.reverse else pairs

        entries, verdicts = list(splits.entries), run.verdicts
        if options.reverse:
            entries = [back for entry in entries for back in entry.reversed()]
        return cls(
            run.reverse_translator if options.reverse else run.translator,
            with_counts(getattr(trained, ours), texts[0]),
            (run.language(ours), run.language(theirs)),
            texts,
            turned(splits.vouched(splits.train.pairs + splits.set_aside)),
            turned(splits.lines),
            entries,
            [
                c._replace(is_reverse=False)
                for c in verdicts.cells
                if c.is_reverse == options.reverse
            ],
        )


def find_text(run: Run, key: str, options: ExportOptions) -> Text | None:
    """`source_text` or `target_text`: the one that is named, else the run's if it is unchanged."""
    encoding, field = run.config.get("encoding"), run.config.get("text_field")
    lang = run.languages[key != "source_text"]
    if named := getattr(options, key):
        text = Text(named.expanduser(), options.encoding or encoding, field, lang)
        corpus_opening(*astuple(text))  # a fault shows now, and not after the long work
        return text
    if not options.examples or (run.trained.splits.lines and key not in run.config["checksums"]):
        return None
    try:
        return Text(_trained_on(run, key), encoding, field, lang)
    except InputError as error:
        side = key.removesuffix("_text")
        log.warning("%s. For %s examples, name a corpus with %s=", error, side, key)
        return None


def _trained_on(run: Run, key: str) -> Path:
    data, expected = run.config["data"], run.config["checksums"].get(key)
    if not expected:
        raise InputError("this run was given vectors, and not their text", run.path)
    # A source such as the demo names no files, but a stored config must never choose the code.
    if not (named := data.get(key)) and is_shipped({"data": data}):
        named = getattr(build(run.config, "data", DataFiles), key)
    if not named:
        raise InputError("this run's text came from code of your own", run.path)
    # A path is stored as it was typed, which was mostly in a folder above the run.
    typed = Path(str(named)).expanduser()
    places = dict.fromkeys([typed, *(folder / typed for folder in run.path.resolve().parents)])
    found = [path for path in places if path.exists()] or [typed]
    if not (unchanged := next((path for path in found if checksum(path) == expected), None)):
        raise InputError("this corpus has changed since the run was trained", found[0])
    return unchanged


def with_counts(side: Embeddings, text: Text | None) -> Embeddings:
    """Vector files have no counts, which a corpus can supply."""
    if side.counts is not None or not text:
        return side
    rules = side.vocabulary.normalizer
    corpus = load_corpus(
        text.path,
        min_count=1,
        max_words=MOST_COUNTED,
        encoding=text.encoding,
        rules=rules,
        text_field=text.field,
    )
    counts = np.zeros(len(side.vocabulary), dtype=np.int64)
    for word, count in zip(corpus.vocabulary, corpus.counts.tolist(), strict=True):
        if (row := side.vocabulary.find(word)) is not None:
            counts[row] += count
    return replace(side, counts=counts)


def fixed_phrases(source: Language, run: Run) -> list[tuple[str, int]]:
    """Those of the source corpus, with their counts."""
    if not run.calibrated or not source.collocations.sequences.counts.any():
        cause = "this run counted no phrases; leave out phrases=, or train with experiment=best"
        raise InputError(cause, run.path)
    return source.phrases.listed_terms()
