"""The translator of `retrieval=rerank`: a shortlist for each word, in order of probability."""

from bisect import insort
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from gri.core.arrays import MANIFEST, open_fields, open_folder, save_fields, save_folder
from gri.core.errors import InputError
from gri.core.threads import in_threads, spans
from gri.induction import candidates, features  # only classes that are loaded can be opened
from gri.induction.components import Kind, Learnt, describe, from_description
from gri.induction.knowledge.settings import EncoderSettings, KnowledgeSettings
from gri.induction.knowledge.tables import Knowledge
from gri.induction.meaning.meanings import Meanings
from gri.induction.meaning.settings import MeaningSettings
from gri.induction.phrases.expansions import ANCHORS
from gri.induction.phrases.phrasebook import Phrasebook
from gri.induction.reranker import Reranker
from gri.induction.retrieval import FORMAT_VERSION, Candidates, Evidence, Translator, read_manifest
from gri.induction.shortlist import Shortlist, Shortlister
from gri.induction.space import SharedSpace, is_phrase

BATCHES = 16  # that a list is cut into, whatever the threads, so that its answers are the same
BATCH = 384, 1024  # the fewest and most words in one, which holds their scores with each target
PART = 128  # words whose features are worked out together, in the processor's cache


class RerankingTranslator(Translator):
    kind = "rerank"
    calibrated = knows_seeds = True

    def __init__(
        self,
        shortlister: Shortlister,
        reranker: Reranker,
        fitted_by: dict[str, Any] | None = None,
        phrases: Phrasebook | None = None,
    ) -> None:
        """`fitted_by` is a record of the settings that mattered only in fitting."""
        super().__init__(shortlister.knowledge.space)
        self.shortlister, self.reranker, self.fitted_by = shortlister, reranker, fitted_by
        self.phrases = phrases

    def with_phrases(self, evidence: Evidence) -> "RerankingTranslator":
        """One that also knows the corpora's phrases, if they were counted."""
        if not evidence.trained or not any(side.collocations for side in evidence.trained):
            return self
        words = RerankingTranslator(self.shortlister, self.reranker)
        phrases = Phrasebook.fit(self.shortlister.knowledge, evidence.trained, words.rank)
        return RerankingTranslator(self.shortlister, self.reranker, self.fitted_by, phrases)

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        """A seed's own translations come first, as certain."""
        normalized = self.space.source.vocabulary.normalizer.each(words)
        seeds, ranked = self.shortlister.knowledge.seeds, self.guess(words, k)
        for word, guesses in zip(normalized, ranked, strict=True):
            if given := seeds.get(" ".join(word.split())):
                guessed = dict(guesses)
                given = sorted(given, key=lambda target: -guessed.get(target, 0))
                others = [guess for guess in guesses if guess[0] not in given]
                guesses[:] = ([(target, 1.0) for target in given] + others)[:k]
        return ranked

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
        """The reranker's own answers, even for a seed."""
        vocabulary = self.space.source.vocabulary
        phrases = list(dict.fromkeys(word for word in words if is_phrase(word, vocabulary)))
        if not phrases:
            return self._guess_words(words, k)
        answers = dict(zip(phrases, self._phrasebook.translate(phrases, k, self.rank), strict=True))
        others = iter(self._guess_words([word for word in words if word not in answers], k))
        return [[*answers[word]] if word in answers else next(others) for word in words]

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return self.phrases or Phrasebook.of(self.shortlister.knowledge)

    def _guess_words(self, words: Sequence[str], k: int) -> list[Candidates]:
        size = int(np.clip(ceil(len(words) / BATCHES), *BATCH))
        batches = [words[span] for span in spans(len(words), size)]
        # An encoder has torch's threads, and a tokeniser that threads cannot share.
        each = map if self.shortlister.knowledge.encoded else in_threads
        return list(chain.from_iterable(each(partial(self._guess_batch, k=k), batches)))

    def _guess_batch(self, words: Sequence[str], k: int) -> list[Candidates]:
        whole, ranked = self.shortlister.shortlist(words), []
        for span in spans(len(words), PART):
            shortlist = whole[span]
            columns, present = self.shortlister.features(shortlist), shortlist.present
            probabilities = self.reranker.probabilities(columns, present)
            order = np.lexsort((-probabilities, ~present))
            tables = shortlist.candidates, probabilities, present
            lines = [np.take_along_axis(table, order[:, :k], 1).tolist() for table in tables]
            part = [
                [(word, p) for word, p, there in zip(*line, strict=True) if there]
                for line in zip(*lines, strict=True)
            ]
            self._add_phrases(part, k, shortlist, probabilities, order[:, :ANCHORS])
            ranked += part
        return ranked

    def _add_phrases(
        self,
        ranked: list[Candidates],
        k: int,
        shortlist: Shortlist,
        probabilities: np.ndarray,
        best: np.ndarray,
    ) -> None:
        """Those more probable than a word's kth translation. `best` are its first places."""
        if not self.phrases or not (senses := shortlist.queries.senses):
            return
        rows = np.where(shortlist.present, shortlist.padded(shortlist.rows + 1) - 1, -1)
        anchors, chances = (np.take_along_axis(table, best, 1) for table in (rows, probabilities))
        for place, phrase, probability in self.phrases.expand(anchors, chances, senses.vectors):
            if phrase not in dict(candidates := ranked[place]):
                insort(candidates, (phrase, probability), key=lambda each: -each[1])
                del candidates[k:]

    def save(self, folder: Path) -> None:
        knowledge = self.shortlister.knowledge
        knowledge.save(folder / "knowledge")
        save_fields(folder / "reranker", FORMAT_VERSION, self.reranker)
        if knowledge.encoded:
            knowledge.encoded.save(folder / "encoder")
        if knowledge.meanings:
            knowledge.meanings.save(folder / "meanings")
        if self.phrases:
            self.phrases.save(folder / "phrases")
        save_folder(
            folder / "settings",
            FORMAT_VERSION,
            candidates=_save_components(folder / "candidates", self.shortlister.sources),
            features=_save_components(folder / "features", self.shortlister.groups),
            shortlist=self.shortlister.width,
            knowledge=knowledge.settings.model_dump(),
            encoder=knowledge.encoded and knowledge.encoded.encoder.settings.model_dump(),
            meaning=knowledge.meanings and knowledge.meanings.settings.model_dump(),
            fitted_by=self.fitted_by,
            has_phrasebook=bool(self.phrases),
        )
        super().save(folder)  # last, as its manifest says that the folder is whole

    @classmethod
    def restore(cls, space: SharedSpace, folder: Path) -> Self:
        if read_manifest(folder)["format_version"] == 1:
            from gri.induction.version1 import open_reranker

            return cls(*open_reranker(space, folder))
        stored = open_folder(folder / "settings", FORMAT_VERSION)
        try:
            settings = KnowledgeSettings.model_validate(stored["knowledge"])
            tuning = stored["encoder"] and EncoderSettings.model_validate(stored["encoder"])
            meaning = stored.get("meaning") and MeaningSettings.model_validate(stored["meaning"])
            sources = _open_components(folder, "candidates", stored, candidates.CandidateSource)
            groups = _open_components(folder, "features", stored, features.FeatureGroup)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{error.title} does not take this setting: {fault['loc']}: {fault['msg']}"
            raise InputError(cause, folder / "settings" / MANIFEST) from None
        encoded = None
        if tuning:
            from gri.induction.knowledge.encoder import EncodedTargets

            encoded = EncodedTargets.open(folder / "encoder", tuning)
        meanings = Meanings.open(folder / "meanings", meaning) if meaning else None
        knowledge = Knowledge.open(folder / "knowledge", space, settings, encoded, meanings)
        shortlister = Shortlister(knowledge, sources, groups, stored["shortlist"])
        reranker = open_fields(folder / "reranker", FORMAT_VERSION, Reranker)
        is_stored = stored.get("has_phrasebook")
        phrases = Phrasebook.open(folder / "phrases", knowledge) if is_stored else None
        return cls(shortlister, reranker, stored["fitted_by"], phrases)


def _save_components(folder: Path, fitted: Mapping[str, tuple[Kind, Learnt]]) -> dict[str, Any]:
    for name, (_, learnt) in fitted.items():
        if learnt:
            save_folder(folder / name, FORMAT_VERSION, **learnt)
    return {
        name: describe(component) | {"learnt": list(learnt)}
        for name, (component, learnt) in fitted.items()
    }


def _open_components(
    folder: Path, key: str, stored: Mapping[str, Any], protocol: Any
) -> dict[str, tuple[Any, Learnt]]:
    path = folder / "settings" / MANIFEST
    opened: dict[str, tuple[Any, Learnt]] = {}
    try:
        for name, description in stored[key].items():
            component = from_description(description, protocol, path)
            names = description["learnt"]
            parts = open_folder(folder / key / name, FORMAT_VERSION) if names else {}
            opened[name] = component, {each: parts[each] for each in names}
    except (AttributeError, KeyError, TypeError):
        raise InputError("the file is damaged", path) from None
    return opened
