"""Answering a citation form with citation forms, as a dictionary does.

Towards a language that inflects much, a word's probability is spread over its translation's forms.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from gri.core.arrays import open_folder, save_folder
from gri.data.embeddings import Embeddings
from gri.induction.retrieval import Candidates, Translator
from gri.induction.space import rows_in

FORMAT_VERSION = 1
POOLED = 30  # candidates of a word; the rest have next to no probability
MOST_POOLED = 0.999  # a probability of 1 marks a seed
_FOLDER = "citations"


class CitingTranslator(Translator):
    """An inflected word still gets inflected translations, and a seed its own."""

    calibrated = knows_seeds = True

    def __init__(self, by_form: Translator, is_cited: np.ndarray, heads: np.ndarray) -> None:
        """Whether each source word is a citation form, and the row of each target word's."""
        super().__init__(by_form.space)
        self.by_form, self.is_cited, self.heads = by_form, is_cited, heads

    @property
    def shortlister(self) -> Any:
        """Search reads what the reranker knows of spelling and morphology."""
        return getattr(self.by_form, "shortlister", None)

    @classmethod
    def of(
        cls,
        by_form: Translator,
        source: Embeddings,
        target: Embeddings,
        seeds: Sequence[tuple[str, str]],
    ) -> Self:
        from gri.induction.citation.choice import learn_citations

        ours = learn_citations(source, target, seeds).forms
        theirs = learn_citations(target, source, [(to, word) for word, to in seeds]).forms
        is_cited = rows_in(source.vocabulary, ours) == np.arange(len(ours))
        return cls(by_form, is_cited, rows_in(target.vocabulary, theirs))

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        rows = map(self.space.source.vocabulary.find, words)
        ranked = zip(rows, self.by_form.rank(words, max(k, POOLED)), strict=True)
        return [
            (self._pooled(candidates) if row is not None and self.is_cited[row] else candidates)[:k]
            for row, candidates in ranked
        ]

    def _pooled(self, candidates: Candidates) -> Candidates:
        """A citation form is right unless all of its forms are wrong."""
        targets = self.space.target.vocabulary
        given = {word: chance for word, chance in candidates if chance == 1}
        all_wrong: dict[str, float] = {}
        for word, chance in candidates:
            head = word if (row := targets.find(word)) is None else targets[self.heads[row]]
            if head not in given:
                all_wrong[head] = all_wrong.get(head, 1) * (1 - min(chance, MOST_POOLED))
        pooled = [(head, min(1 - wrong, MOST_POOLED)) for head, wrong in all_wrong.items()]
        return [*given.items(), *sorted(pooled, key=lambda each: -each[1])]

    def save(self, folder: Path) -> None:
        save_folder(folder / _FOLDER, FORMAT_VERSION, is_cited=self.is_cited, heads=self.heads)
        self.by_form.save(folder)


def with_stored_citations(by_form: Translator, folder: Path) -> Translator:
    if not (folder / _FOLDER).exists():
        return by_form
    stored = open_folder(folder / _FOLDER, FORMAT_VERSION)
    return CitingTranslator(by_form, stored["is_cited"], stored["heads"])
