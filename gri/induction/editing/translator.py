"""What the user has said is final, whatever the translator under it would say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gri.core.arrays import open_folder, save_folder
from gri.formats.verdicts import Pair, Verdicts
from gri.induction.retrieval import Candidates, Translator

FORMAT_VERSION = 1
_FOLDER = "verdicts"


class EditedTranslator(Translator):
    """Accepted and then `given` translations come first, as certain. Rejected ones never come."""

    def __init__(
        self, unedited: Translator, verdicts: Verdicts, given: Sequence[Pair] = ()
    ) -> None:
        super().__init__(unedited.space)
        self.unedited, self.verdicts = unedited, verdicts
        vars(self).update(calibrated=unedited.calibrated)
        self._source = self.space.source.vocabulary.normalizer
        self._target = self.space.target.vocabulary.normalizer
        self._accepted = self._by_word(verdicts.accepted)
        self._judged = self._by_word(verdicts.accepted + verdicts.rejected)
        self._given = self._by_word(given)

    def __getattr__(self, name: str) -> Any:
        """All that is not about ranking, such as a reranker's morphology, is the other's."""
        return getattr(object.__getattribute__(self, "unedited"), name)

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        normalized = [" ".join(word.split()) for word in self._source.each(words)]
        spare = max((len(self._judged.get(word, ())) for word in normalized), default=0)
        ranked = zip(normalized, self.unedited.rank(words, k + spare), strict=True)
        return [self._edited(word, candidates)[:k] for word, candidates in ranked]

    def _edited(self, word: str, candidates: Candidates) -> Candidates:
        judged, given = self._judged.get(word, {}), self._given.get(word, {})
        if not judged and not given:
            return candidates
        guesses = [(self._target(to), to, score) for to, score in candidates]
        others = [(to, score) for key, to, score in guesses if key not in judged | given]
        first = [*self._accepted.get(word, {}).values()]
        first += [to for key, to in given.items() if key not in judged]
        certain = max([1.0, *(score for _, score in others)])  # CSLS may exceed 1
        return [(to, certain) for to in first] + others

    def _by_word(self, pairs: Sequence[Pair]) -> dict[str, dict[str, str]]:
        """Each word's translations as typed, under their normalised forms."""
        found: dict[str, dict[str, str]] = {}
        words = self._source.each([word for word, _ in pairs])
        keys = self._target.each([to for _, to in pairs])
        for word, key, (_, to) in zip(words, keys, pairs, strict=True):
            found.setdefault(word, {}).setdefault(key, to)
        return found

    def save(self, folder: Path) -> None:
        if self.verdicts:
            save_folder(folder / _FOLDER, FORMAT_VERSION, **vars(self.verdicts))
        self.unedited.save(folder)


def edited(translator: Translator, verdicts: Verdicts, given: Sequence[Pair] = ()) -> Translator:
    given = () if translator.knows_seeds else given
    return EditedTranslator(translator, verdicts, given) if verdicts or given else translator


def stored_verdicts(model: Path) -> Verdicts:
    if not (model / _FOLDER).exists():
        return Verdicts()
    stored = open_folder(model / _FOLDER, FORMAT_VERSION)
    parts = stored["accepted"], stored["rejected"]
    return Verdicts(*(tuple((word, to) for word, to in part) for part in parts))
