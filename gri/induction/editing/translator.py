"""Verdicts are final, whatever the translator under them would say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gri.core.arrays import open_folder, save_folder
from gri.formats.verdicts import Verdicts
from gri.induction.retrieval import Candidates, Translator

FORMAT_VERSION = 1
_FOLDER = "verdicts"


class EditedTranslator(Translator):
    """Accepted translations come first, as certain, and rejected ones never come."""

    def __init__(self, unedited: Translator, verdicts: Verdicts) -> None:
        super().__init__(unedited.space)
        self.unedited, self.verdicts = unedited, verdicts
        vars(self).update(calibrated=unedited.calibrated)
        self._source = self.space.source.vocabulary.normalizer
        self._target = self.space.target.vocabulary.normalizer
        self._accepted: dict[str, list[str]] = {}
        self._judged: dict[str, set[str]] = {}
        for word, to in verdicts.accepted:
            self._accepted.setdefault(self._source(word), []).append(to)
        for word, to in verdicts.accepted + verdicts.rejected:
            self._judged.setdefault(self._source(word), set()).add(self._target(to))

    def __getattr__(self, name: str) -> Any:
        """All that is not about ranking, such as a reranker's morphology, is the other's."""
        return getattr(object.__getattribute__(self, "unedited"), name)

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        normalized = self._source.each(words)
        spare = max((len(self._judged.get(word, ())) for word in normalized), default=0)
        ranked = zip(normalized, self.unedited.rank(words, k + spare), strict=True)
        return [self._edited(word, candidates)[:k] for word, candidates in ranked]

    def _edited(self, word: str, candidates: Candidates) -> Candidates:
        if not (judged := self._judged.get(word)):
            return candidates
        others = [each for each in candidates if self._target(each[0]) not in judged]
        certain = max([1.0, *(score for _, score in others)])  # CSLS may exceed 1
        return [(to, certain) for to in self._accepted.get(word, ())] + others

    def save(self, folder: Path) -> None:
        save_folder(folder / _FOLDER, FORMAT_VERSION, **vars(self.verdicts))
        self.unedited.save(folder)


def edited(translator: Translator, verdicts: Verdicts) -> Translator:
    return EditedTranslator(translator, verdicts) if verdicts else translator


def stored_verdicts(model: Path) -> Verdicts:
    if not (model / _FOLDER).exists():
        return Verdicts()
    stored = open_folder(model / _FOLDER, FORMAT_VERSION)
    parts = stored["accepted"], stored["rejected"]
    return Verdicts(*(tuple((word, to) for word, to in part) for part in parts))
