"""The translator of `retrieval=rerank`: candidates, their features, and their probabilities."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import gri.induction.candidates  # only loaded classes can be opened
import gri.induction.features  # noqa: F401
from gri.core.arrays import open_fields, open_folder, save_fields, save_folder
from gri.core.threads import in_threads, spans
from gri.induction.components import Components
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.phrases.candidates import PartTranslator
from gri.induction.phrases.model import PhraseModel
from gri.induction.ranker import Habits, Ranker
from gri.induction.retrieval import FORMAT_VERSION, Translator
from gri.induction.shortlist import Shortlist
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Candidates

if TYPE_CHECKING:
    from gri.induction.ranker_training import Lessons

BATCH = 256  # words whose scores with every frequent target are held at once


class RerankingTranslator(Translator):
    kind = "rerank"
    calibrated = True
    lessons: "Lessons | None" = None  # what its ranker learnt from, until it is stored

    def __init__(
        self,
        model: BilingualModel,
        components: Components,
        ranker: Ranker,
        phrases: PhraseModel,
        fitted_by: dict[str, Any] | None = None,
    ) -> None:
        """`fitted_by` is a record of the settings that mattered only in fitting."""
        super().__init__(model.space)
        self.model, self.components, self.ranker = model, components, ranker
        self.phrases, self.fitted_by = phrases, fitted_by

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
        """A phrase is composed from the translations of its words."""
        phrases = list(dict.fromkeys(filter(self.model.source.vocabulary.is_phrase, words)))
        answers = self.phrases.translate(phrases, k, self.parts) if phrases else []
        composed = {
            phrase: self._with_aligned(phrase, found)[:k]
            for phrase, found in zip(phrases, answers, strict=True)
        }
        singles = [word for word in words if word not in composed]
        batches = [singles[span] for span in spans(len(singles), BATCH)]
        # An encoder has torch's threads, and a tokeniser that threads cannot share.
        each = map if self.model.encoded else in_threads
        ranked = chain.from_iterable(each(lambda batch: self._guess_words(batch, k), batches))
        return [[*composed[word]] if word in composed else next(ranked) for word in words]

    @property
    def bilingual_model(self) -> BilingualModel:
        return self.model

    @property
    def parts(self) -> PartTranslator:
        return PartTranslator(self.model, self.lexicon, self.rank)

    def _with_aligned(self, phrase: str, composed: Candidates) -> Candidates:
        """Aligned lines may show the whole phrase's translation, which is a second chance."""
        key = " ".join(self.model.source.vocabulary.normalizer.tokenize(phrase))
        chances = dict(composed)
        for translation, share in self.model.links.phrases.get(key, ()):
            chances[translation] = 1 - (1 - chances.get(translation, 0)) * (1 - share)
        return sorted(chances.items(), key=lambda each: -each[1])

    def _guess_words(self, words: Sequence[str], k: int) -> list[Candidates]:
        shortlist = self.components.shortlist(Queries(words, self.model))
        table = self.components.features(shortlist)
        probabilities = self.ranker.probabilities(table, shortlist.present, Habits.of(shortlist))
        present = shortlist.present & ~self._rejected(shortlist)
        return best_candidates(shortlist.candidates, present, probabilities, k)

    def _rejected(self, shortlist: Shortlist) -> np.ndarray:
        """What an editor has rejected for a lemma is wrong for its forms, in any form."""
        rejected = np.zeros(shortlist.present.shape, bool)
        if not (pairs := self.lexicon.rejected):
            return rejected
        source, target = self.model.source, self.model.target
        ours = source.vocabulary.rows(word for word, _ in pairs)
        lemmas = np.where(
            shortlist.queries.rows < 0, -2, source.morphology.lemmas[shortlist.queries.rows]
        )
        for line in np.flatnonzero(np.isin(lemmas, ours)).tolist():
            word = source.vocabulary[lemmas[line]]
            wrong = target.vocabulary.rows(
                pairs[at][1] for at in np.flatnonzero(ours == lemmas[line])
            )
            right = target.vocabulary.rows(self.lexicon.translations(word))
            # If one form was put right by another, the lexeme is right.
            wrong = np.setdiff1d(wrong[wrong >= 0], target.morphology.lemmas[right[right >= 0]])
            lexemes = target.morphology.lemmas[shortlist.rows[line]]
            is_wrong = np.isin(lexemes, wrong) & (shortlist.rows[line] >= 0)
            rejected[line, : len(is_wrong)] = is_wrong
        return rejected

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        self.components.save(folder / "components")
        save_fields(folder / "ranker", FORMAT_VERSION, self.ranker)
        save_fields(folder / "phrases", FORMAT_VERSION, self.phrases)
        settings = {"has_encoder": bool(self.model.encoded), "fitted_by": self.fitted_by}
        save_folder(folder / "settings", FORMAT_VERSION, **settings)
        super().save(folder)  # last, as its manifest says that the folder is whole

    @classmethod
    def restore(cls, space: SharedSpace, folder: Path) -> Self:
        settings = open_folder(folder / "settings", FORMAT_VERSION)
        return cls(
            BilingualModel.open(folder, space, settings["has_encoder"]),
            Components.open(folder / "components"),
            open_fields(folder / "ranker", FORMAT_VERSION, Ranker),
            open_fields(folder / "phrases", FORMAT_VERSION, PhraseModel),
            settings["fitted_by"],
        )


def best_candidates(
    candidates: np.ndarray, present: np.ndarray, probabilities: np.ndarray, k: int
) -> list[Candidates]:
    order = np.lexsort((-probabilities, ~present))[:, :k]
    tables = candidates, probabilities, present
    lines = [np.take_along_axis(table, order, 1).tolist() for table in tables]
    return [
        [(word, probability) for word, probability, is_there in zip(*line, strict=True) if is_there]
        for line in zip(*lines, strict=True)
    ]
