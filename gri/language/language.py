"""`Language`: all that one corpus teaches. It is the same class for the source and the target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from gri.core.arrays import link_folder, open_fields, save_fields
from gri.core.threads import in_threads, spans
from gri.data.counts import Collocations, Cooccurrence, Sequences
from gri.data.embeddings import Embeddings
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit
from gri.geometry.sparse import row_of_entries, scaled_rows, used_columns
from gri.language.lemmatizer import Listed, sureness_of
from gri.language.libraries import everyday_shares, listed_lemmas
from gri.language.morphology import Morphology
from gri.language.phrases import Phrases
from gri.language.profiles import ProfileIndex, classes_met, ppmi
from gri.language.spellings import Spellings

FORMAT_VERSION = 1
FREQUENT = 30_000  # words that are searched by meaning; rarer ones are mostly names
CONTEXT_CLASSES = 10_000  # the most frequent lexemes, in which neighbours are counted
PROFILE_SIZE = 300  # classes, the most telling
CONTEXT_VECTORS = 0.7  # the weight of skip-gram's second table, added to its first
FORM_COSINE = 0.2  # below it, a word that looks like a form is another word
FRAME_WORDS = 64  # the commonest; beside a word, they show its part of speech
RAREST_COUNT = 10  # from which Zipf's law gives counts to the words of a vector file
BLOCK = 1024  # words


@dataclass(frozen=True)
class Language:
    vocabulary: Vocabulary  # with its spelling rules
    counts: np.ndarray  # (words,)
    everyday: np.ndarray  # (words,): the share of each in everyday use, and not in this corpus
    vectors: np.ndarray  # (words, dim): centred, of unit length, in half precision; not mapped
    cooccurrence: Cooccurrence
    collocations: Collocations
    morphology: Morphology
    spellings: Spellings
    frames: csr_array  # (words, 2 · FRAME_WORDS): which function words stand on each side of it
    frequent_vectors: np.ndarray  # of the `FREQUENT` words, each pooled over its forms
    frequent_profiles: ProfileIndex  # likewise
    folder: Path | None = None  # where it is stored, if it is

    @classmethod
    def learn(
        cls,
        trained: Embeddings,
        seeds: Iterable[tuple[str, str]] = (),
        other: "Language | None" = None,
        told: Mapping[int, str] | None = None,
    ) -> Self:
        """`seeds`, with translations in the `other` language, show which forms are lemmas.

        `told` has the lemmas that people have given for some rows.
        """
        vocabulary, size = trained.vocabulary, len(trained.vocabulary)
        counts, vectors = counts_of(trained), vectors_of(trained)
        morphology = Morphology.learn(
            vocabulary.normalized,
            counts,
            vectors,
            seeds_by_row(seeds, vocabulary, other),
            listed_lemmas(vocabulary)
            | {row: vocabulary.normalizer(lemma) for row, lemma in (told or {}).items()},
        )
        collocations = trained.collocations or Collocations.unknown(size)
        language = cls(
            vocabulary,
            counts,
            everyday_shares(vocabulary, counts),
            vectors.astype(np.float16),
            trained.cooccurrence or Cooccurrence.unknown(size),
            collocations,
            morphology,
            Spellings.of(vocabulary.normalized),
            frames_of(collocations.sequences),
            vectors[:0],
            ProfileIndex.of(csr_array((1, 1))),
        )
        rows, classes = np.arange(min(size, FREQUENT)), language.context_classes

        def of_block(block: slice) -> tuple[np.ndarray, csr_array]:
            forms = language.forms_of_rows(rows[block])
            return language.pooled_vectors(forms), language.profiles(forms, classes, PROFILE_SIZE)

        pooled, profiles = zip(*in_threads(of_block, spans(len(rows), BLOCK)), strict=True)
        index = ProfileIndex.of(vstack(profiles, format="csr"))
        return replace(language, frequent_vectors=np.vstack(pooled), frequent_profiles=index)

    def lexemes_of(self, words: Sequence[str], rows: np.ndarray) -> csr_array:
        """(n, words): P(lexeme | form) of normalised words, given their rows or -1.

        A word that the corpus lacks has the lexemes of its alternants, as far as those agree.
        """
        cited = self.morphology.cited
        rows = np.array(
            [cited.get(w, -1) if row < 0 else row for w, row in zip(words, rows, strict=True)], int
        )
        unseen = np.flatnonzero(rows < 0)
        lexemes = scaled_rows(self.morphology.lexemes[rows], rows >= 0)
        if len(unseen):
            alternants = self.morphology.relatives([words[at] for at in unseen.tolist()])
            means = self.pooled_vectors(alternants)[row_of_entries(alternants)]
            alternants.data *= _likeness(np.vecdot(means, self.vectors_at(alternants.indices)))
            shares = scaled_rows(alternants, 1 / alternants.sum(axis=1).clip(1))
            placing = np.ones(len(unseen), np.float32), (unseen, np.arange(len(unseen)))
            lexemes += (
                csr_array(placing, (len(rows), len(unseen))) @ shares @ self.morphology.lexemes
            )
        lexemes.eliminate_zeros()
        return lexemes

    def forms(self, lexemes: csr_array, rows: np.ndarray) -> csr_array:
        """(n, words): the weights of the listed forms of some words. A word's own row has 1.

        A form shares a lexeme with the word, and is used like it. A word that the corpus lacks is
        taken to be used like the mean of its forms.
        """
        forms = self.morphology.forms(lexemes)
        lines = row_of_entries(forms)
        own = self.vectors_at(rows)
        own[rows < 0] = self.pooled_vectors(forms[rows < 0])
        # The root lets doubtful forms in, as even a derived word tells of the meaning.
        forms.data = np.sqrt(forms.data) * _likeness(
            np.vecdot(own[lines], self.vectors_at(forms.indices))
        )
        forms.data[forms.indices == rows[lines]] = 0
        seen = np.flatnonzero(rows >= 0)
        itself = (
            np.ones(len(seen), np.float32),
            (seen.astype(np.int32), rows[seen].astype(np.int32)),
        )
        return forms + csr_array(itself, forms.shape)

    def forms_of_rows(self, rows: np.ndarray) -> csr_array:
        return self.forms(self.morphology.lexemes[rows], rows)

    def pooled_vectors(self, forms: csr_array) -> np.ndarray:
        """(n, dim), of unit length, or 0 for a word with no form in the corpus."""
        weights, rows = used_columns(forms)
        return unit(weights @ (self.vectors_at(rows) * sureness_of(self.counts[rows])[:, None]))

    def profiles(self, forms: csr_array, classes: csr_array, size: int) -> csr_array:
        """(n, classes), pooled over `forms`. `classes` (words, classes) sorts the neighbours."""
        return ppmi(classes_met(forms, self.cooccurrence, classes), self.counts @ classes, size)

    @cached_property
    def lexeme_counts(self) -> np.ndarray:
        """(words,): how often each word occurs, in any form."""
        lexemes = self.morphology.lexemes
        return lexemes @ (self.counts @ lexemes)

    @cached_property
    def everyday_lexemes(self) -> np.ndarray:
        """(words,): as `everyday`, in any form."""
        lemmas = self.morphology.lemmas
        return np.bincount(lemmas, self.everyday, len(lemmas))[lemmas].astype(np.float32)

    @cached_property
    def context_classes(self) -> csr_array:
        """(words, classes): 1 for each word's lemma, if that is among the most frequent."""
        lemmas = self.morphology.lemmas
        frequent = (-np.bincount(lemmas, self.counts)).argsort(kind="stable")[:CONTEXT_CLASSES]
        words = np.arange(len(lemmas), dtype=np.int32)
        by_lemma = csr_array((np.ones(len(words), np.float32), (words, lemmas.astype(np.int32))))
        return by_lemma[:, frequent]

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.vocabulary, self.collocations)

    def vectors_at(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.vectors)[rows].astype(np.float32)

    def save(self, folder: Path) -> None:
        """One that is stored already is linked, so runs share its disk space."""
        if self.folder:
            link_folder(self.folder, folder)
            return
        self.vocabulary.save(folder / "vocabulary")
        save_fields(folder, FORMAT_VERSION, self, leave_out=("vocabulary", "folder"))

    @classmethod
    def open(cls, folder: Path) -> Self:
        vocabulary = Vocabulary.open(folder / "vocabulary")
        return open_fields(folder, FORMAT_VERSION, cls, vocabulary=vocabulary, folder=folder)


def counts_of(trained: Embeddings) -> np.ndarray:
    size = len(trained.vocabulary)
    by_zipf = RAREST_COUNT * size / np.arange(1, size + 1)
    return np.array(by_zipf if trained.counts is None else trained.counts, dtype=np.float32).clip(1)


def vectors_of(trained: Embeddings) -> np.ndarray:
    """Skip-gram's two tables are two noisy views of a word, and their sum is surer than either."""
    words, contexts = trained.vectors.array, trained.contexts
    joined = np.empty(words.shape, dtype=np.float32)
    for block in spans(len(words), BLOCK):
        second = 0 if contexts is None else CONTEXT_VECTORS * contexts[block].astype(np.float32)
        joined[block] = unit(words[block] + second)
    center = joined.mean(axis=0)
    for block in spans(len(words), BLOCK):
        joined[block] = unit(joined[block] - center)
    return joined


def frames_of(sequences: Sequences) -> csr_array:
    """The roots of the counts of each common word just before a word, then just after it.

    Each row has unit length, or is empty.
    """
    lefts, rights, counts = sequences.bigrams()
    before, after = lefts < FRAME_WORDS, rights < FRAME_WORDS
    words = np.append(rights[before], lefts[after]).astype(np.int32)
    columns = np.append(lefts[before], FRAME_WORDS + rights[after]).astype(np.int32)
    entries = np.append(counts[before], counts[after]).astype(np.float32), (words, columns)
    frames = csr_array(entries, (sequences.words, 2 * FRAME_WORDS))
    return scaled_rows(frames, 1 / frames.sum(axis=1).clip(1)).sqrt()


def seeds_by_row(
    seeds: Iterable[tuple[str, str]], vocabulary: Vocabulary, other: Language | None
) -> dict[int, Listed]:
    by_row: dict[int, list[str]] = {}
    for word, translation in seeds:
        if (row := vocabulary.find(word)) is not None:
            by_row.setdefault(row, []).append(translation)

    def is_plain(translations: list[str]) -> float | None:
        if other and (rows := [row for row in other.vocabulary.rows(translations) if row >= 0]):
            return float(other.morphology.is_lemma[rows].mean())
        return None

    return {row: Listed(each, is_plain(each)) for row, each in by_row.items()}


def _likeness(cosines: np.ndarray) -> np.ndarray:
    return ((cosines - FORM_COSINE) / (1 - FORM_COSINE)).clip(0, 1)
