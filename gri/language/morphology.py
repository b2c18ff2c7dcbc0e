"""The one model of a language's forms: a sparse matrix of P(lexeme | form).

A lexeme goes by the row of its lemma. The matrix is soft, since a form may belong to several.
The graph, the ranker, the glossary and search all learn of a word's forms here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gri.geometry.neighbors import nearest
from gri.geometry.sparse import heaviest, pruned, row_of_entries, scaled_rows
from gri.language.alternations import Alternations, Stems
from gri.language.lemmatizer import NEGLIGIBLE, Lemmatizer, Listed

SURE_WORDS = 10_000  # the most frequent, whose vectors are sure enough to show alternations
NEIGHBOR_WORDS = 50_000  # among which their neighbours are sought
NEIGHBORS = 12  # of a word; its own forms are mostly among them
MOST_FORMS = 16  # of a word that are pooled
UNKNOWN_AFFIX = 0.3  # the strength of an alternation that the corpus never showed
TRUST = 0.8  # in a library's lemma, which is one reading of a form that may have several
EAGERNESS = 1.5  # to take another word for the lemma: a stray form wastes a glossary's entry


@dataclass(frozen=True)
class Morphology:
    alternations: Alternations
    stems: Stems  # of the vocabulary
    lexemes: csr_array  # (words, words): P(lexeme | form)
    is_listed: np.ndarray  # (words,): whether a library knows the word
    # The lemmas that the text never shows, such as the stems of Swahili verbs, and their lexemes.
    cited: dict[str, int]

    @classmethod
    def learn(
        cls,
        words: Sequence[str],
        counts: np.ndarray,
        vectors: np.ndarray,
        seeds: Mapping[int, Listed],
        listed: Mapping[int, str] | None = None,
    ) -> Self:
        """From normalised words with unit vectors, their `seeds`, and any `listed` lemmas."""
        lemmatizer, stems = lemmatizer_of(words, counts, vectors, seeds)
        listed, row_of = listed or {}, dict(zip(words[::-1], range(len(words))[::-1], strict=True))
        cited: dict[str, int] = {}  # such a lexeme goes by its commonest form
        lemmas = [
            row_of[to] if to in row_of else cited.setdefault(to, row)
            for row, to in sorted(listed.items())
        ]
        is_listed = np.isin(np.arange(len(words)), list(listed))
        ends = np.array(sorted(listed), np.int32), np.array(lemmas, np.int32)
        told = csr_array((np.full(len(listed), TRUST, np.float32), ends), (len(words),) * 2)
        lexemes = scaled_rows(lemmatizer.lexemes(), 1 - TRUST * is_listed) + told
        return cls(lemmatizer.alternations, stems, lexemes, is_listed, cited)

    @cached_property
    def is_lemma(self) -> np.ndarray:
        """(words,): the probability."""
        return self.lexemes.diagonal()

    @cached_property
    def lemmas(self) -> np.ndarray:
        """(words,): the row at which each word's likeliest choices end."""
        choices, words = self.lexemes.copy(), row_of_entries(self.lexemes)
        own = self.is_lemma[words]
        choices.data *= (EAGERNESS * choices.data > own) & (self.is_lemma[choices.indices] > own)
        best = heaviest(choices, 1)[0][:, 0]
        lemmas = np.where(best < 0, np.arange(len(best)), best)
        while (lemmas[lemmas] != lemmas).any():  # each step leads to a likelier lemma, so it ends
            lemmas = lemmas[lemmas]
        return lemmas

    def alternants(self, words: Sequence[str]) -> csr_array:
        """(n, words): the strength of the alternation from a normalised word to each listed one."""
        found = self.alternations.alternants(self.alternations.stems(words), self.stems)
        places = found.words.astype(np.int32), found.others.astype(np.int32)
        return csr_array((found.strengths, places), (len(words), self.lexemes.shape[0]))

    def relatives(self, words: Sequence[str]) -> csr_array:
        """As `alternants`. A word with none gets the listed words that share its longest stem."""
        alternants = self.alternants(words)
        alone = np.flatnonzero(np.diff(alternants.indptr) == 0)
        sharing = [self.stems.sharing_longest(words[at]) for at in alone.tolist()]
        lines = alone.repeat([*map(len, sharing)]).astype(np.int32)
        rows = np.concatenate([lines[:0], *sharing]).astype(np.int32)
        strengths = np.full(len(rows), UNKNOWN_AFFIX, dtype=np.float32)
        return alternants + csr_array((strengths, (lines, rows)), alternants.shape)

    def forms(self, lexemes: csr_array) -> csr_array:
        """(n, words): from some words' P(lexeme), how surely each listed word shares theirs."""
        shared = lexemes @ self._by_lexeme
        shared.data[shared.data < NEGLIGIBLE] = 0
        return pruned(shared, MOST_FORMS)

    @cached_property
    def _by_lexeme(self) -> csr_array:
        return self.lexemes.T.tocsr()


def lemmatizer_of(
    words: Sequence[str],
    counts: np.ndarray,
    vectors: np.ndarray,
    seeds: Mapping[int, Listed],
) -> tuple[Lemmatizer, Stems]:
    near = nearest(vectors[:SURE_WORDS], vectors[:NEIGHBOR_WORDS], NEIGHBORS + 1)[1].tolist()
    pairs = {(min(a, b), max(a, b)) for a, line in enumerate(near) for b in line if a != b}
    alternations = Alternations.learn((words[a], words[b]) for a, b in sorted(pairs))
    stems = alternations.stems(words)
    alternants = alternations.alternants(stems, stems)
    return Lemmatizer.of(words, counts, vectors, alternations, alternants, seeds), stems
