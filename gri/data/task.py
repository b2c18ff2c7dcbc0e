"""A task: every input of a run, read and checked before any training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gri.data.corpus import Corpus, load_corpus
from gri.data.dictionary import Split, Splits, check_coverage, read_splits
from gri.data.parallel.links import with_links
from gri.data.parallel.text import ParallelText
from gri.data.sources import DataFiles
from gri.data.vector_files import read_vectors
from gri.data.vectors import Vectors
from gri.text.languages import base_language

INDIC = frozenset(["as", "bn", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "si", "ta", "te"])


@dataclass(frozen=True)
class Task:
    """A source corpus, a target corpus or its vectors, and the dictionary's splits."""

    source: Corpus
    target: Corpus | Vectors
    splits: Splits
    files: dict[str, Path]

    @classmethod
    def read(
        cls,
        files: DataFiles,
        min_count: int = 10,
        max_words: int = 200_000,
        encoding: str | None = None,
        tokenizer: str = "words",
        dictionary_encoding: str | None = None,
        target_min_count: int | None = None,
        *,
        normalization: int = 2,
        split: Split = "all",
        dictionary_columns: Sequence[int | str] | None = None,
        text_field: str | None = None,
    ) -> "Task":
        """The arguments are the keys of `gri train` with these names."""

        def corpus(path: Path, lang: str | None, least: int, side: int) -> Corpus:
            name = tokenizer_for(tokenizer, lang)
            how = least, max_words, encoding, name, lang, normalization, text_field
            # Train's alone: a dev or test word that was kept whole would flatter its score.
            seeds = (pair[side] for pair in splits.train.pairs)
            return load_corpus(path, *how, whole_words=seeds)

        splits = read_splits(
            files.train,
            files.dev,
            files.test,
            files.dictionary,
            dictionary_encoding or encoding,
            split,
            dictionary_columns,
            files.source_lang,
            files.target_lang,
            normalization,
        )
        parallel = None
        if files.parallel_source and files.parallel_target:
            parallel = ParallelText.read(files.parallel_source, files.parallel_target, encoding)
        source = corpus(files.source_text, files.source_lang, min_count, 0)
        target: Corpus | Vectors
        if files.target_text:
            target = corpus(files.target_text, files.target_lang, target_min_count or min_count, 1)
        else:
            path = str(files.target_vectors)
            target = read_vectors(path, max_words, encoding, files.target_lang, normalization)
        check_coverage(splits, source.vocabulary, target.vocabulary)
        if parallel:
            vocabularies = source.vocabulary, target.vocabulary
            tokenizers = [
                tokenizer_for(tokenizer, x) for x in (files.source_lang, files.target_lang)
            ]
            splits = with_links(splits, parallel, *vocabularies, tokenizers)
        paths = {name: path for name, path in vars(files).items() if isinstance(path, Path)}
        return cls(source, target, splits, paths)


def tokenizer_for(choice: str, lang: str | None) -> str:
    """`words`, or for `paper` Indic NLP or Moses, as the language needs."""
    if choice == "words":
        return choice
    return "indic" if lang and base_language(lang) in INDIC else "moses"
