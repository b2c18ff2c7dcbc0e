"""A task: every input of a run, read and checked before any training."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gri.core.files import Files
from gri.data.corpus import Corpus, load_corpus
from gri.data.corpus_files import corpus_opening, with_lines
from gri.data.coverage import matched
from gri.data.dictionary import Split, Splits, read_splits
from gri.data.parallel.links import with_links
from gri.data.parallel.text import ParallelText
from gri.data.sources import DataFiles, rules_of
from gri.data.vector_files import read_vectors
from gri.data.vectors import Vectors
from gri.formats.headings import ColumnsOfEach
from gri.text.languages import base_language
from gri.text.normalizer import VERSION

INDIC = frozenset(["as", "bn", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "si", "ta", "te"])


@dataclass(frozen=True)
class Task:
    """A source corpus, a target corpus or its vectors, and the dictionary's splits."""

    source: Corpus
    target: Corpus | Vectors
    splits: Splits
    files: dict[str, Any]
    texts: dict[str, Files]  # of the source and the target, with any aligned lines

    @classmethod
    def read(
        cls,
        files: DataFiles,
        min_count: int | None = 10,
        max_words: int = 200_000,
        encoding: str | None = None,
        tokenizer: str = "words",
        dictionary_encoding: str | None = None,
        target_min_count: int | None = None,
        *,
        normalization: int = VERSION,
        split: Split = "all",
        dictionary_columns: ColumnsOfEach | None = None,
        text_field: str | None = None,
    ) -> "Task":
        """The arguments are the keys of `gri train` with these names."""
        rules = rules_of(vars(files), normalization)
        how = dictionary_encoding or encoding, split, dictionary_columns, rules
        splits = read_splits(files.train, files.dev, files.test, files.dictionary, *how)
        langs = files.source_lang, files.target_lang
        parallel = ParallelText.named_in(files.paths, langs, encoding)
        tokenizers = [tokenizer_for(tokenizer, lang) for lang in langs]

        texts: dict[str, Files] = {}

        def corpus(given: Path | None, side: int, least: int | None) -> Corpus:
            path: Files = given or ()
            if parallel:  # they are text of both languages too
                lines = [line[1 + side] for line in parallel.lines]
                path = with_lines(given, lines, encoding, text_field, langs[side])
            texts["target" if side else "source"] = path
            opening = partial(corpus_opening, path, encoding, text_field, langs[side])
            # The target's words are not listed, so that every dictionary can share its vectors.
            own = rules[side].for_headwords(splits.own_words(side), opening, listed=not side)
            # Train's alone: a dev or test word that was kept whole would flatter its score.
            seeds = (pair[side] for pair in splits.train.pairs)
            how = least, max_words, encoding, tokenizers[side]
            return load_corpus(path, *how, text_field=text_field, whole_words=seeds, rules=own)

        source = corpus(files.source_text, 0, min_count)
        target: Corpus | Vectors
        if not files.target_vectors:
            target = corpus(files.target_text, 1, target_min_count or min_count)
        else:
            target = read_vectors(str(files.target_vectors), max_words, encoding, rules[1])
        splits, ours, theirs = matched(
            splits, source.vocabulary, target.vocabulary, source.rare_words
        )
        if parallel:
            splits = with_links(splits, parallel, ours, theirs, tokenizers)
        source, target = replace(source, vocabulary=ours), replace(target, vocabulary=theirs)
        return cls(source, target, splits, files.paths, texts)


def tokenizer_for(choice: str, lang: str | None) -> str:
    """`words`, or for `paper` Indic NLP or Moses, as the language needs."""
    if choice == "words":
        return choice
    return "indic" if lang and base_language(lang) in INDIC else "moses"
