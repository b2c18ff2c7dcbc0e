"""A run as the lexicon. It ranks each query word as it comes, and so unseen forms too."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from gri.clir.search.index import Index
from gri.clir.search.lexicons.files import Candidates
from gri.clir.search.translation import QueryTranslator, Word


class RunQueryTranslator(QueryTranslator):
    """Its entries are the words that it has ranked so far."""

    def __init__(
        self,
        path: Path,
        lang: str | None = None,
        normalization: int = 2,
        scores: str | None = None,
    ) -> None:
        from gri.runs.run import Run  # late, since a search through a file needs none of this

        run = Run(path)
        self._translator = run.translator
        self._vocabulary = self._translator.space.source.vocabulary
        self._ranked: dict[str, Candidates] = {}
        self._asked: dict[str, int] = {}  # how many candidates each word was ranked for
        probabilities = scores == "probabilities" if scores else run.calibrated
        lang = lang or self._vocabulary.normalizer.language
        super().__init__(self._ranked, True, lang, path, normalization, probabilities)

    def prepare(self, texts: Iterable[str], index: Index, candidates: int) -> None:
        forms = {form: None for text in texts for form in self._forms(text, index)}
        words = [form for form in forms if self._asked.get(form, 0) < candidates]
        self._asked |= dict.fromkeys(words, candidates)
        self._rank([word for word in words if self._needs_ranking(word, index)], candidates)
        if self._stemmer and (unknown := [word for word in words if word not in self._ranked]):
            relatives = map(self._by_stem.get, self._stemmer.stemWords(unknown))
            self._rank([word for word in relatives if word], candidates)

    def translate(self, text: str, index: Index, candidates: int = 10) -> list[Word]:
        self.prepare([text], index, candidates)
        return super().translate(text, index, candidates)

    def _listed(self) -> Collection[str]:
        return self._vocabulary.normalized

    def _forms(self, text: str, index: Index) -> list[str]:
        """All that `translate` may look up: words, their parts and readings, and phrases."""
        words = self._split(text)
        parts = [part for word in words for part in self._normalizer.parts(word)]
        readings = [form for forms in self._readings(text, index).values() for form in forms]
        phrases = [
            phrase for start in range(len(parts)) for _, phrase in self._phrases(parts, start)
        ]
        return [*words, *parts, *readings, *phrases]

    def _needs_ranking(self, word: str, index: Index) -> bool:
        """An unseen word that the documents hold is a name. An unseen compound goes by parts."""
        if word.isdigit():
            return False
        if self._vocabulary.find(word) is not None:
            return True
        return self._normalizer.split(word) == [word] and not index.documents_with(word)

    def _rank(self, words: Sequence[str], candidates: int) -> None:
        ranked = self._translator.rank(words, candidates) if words else []
        self._ranked |= {word: found for word, found in zip(words, ranked, strict=True) if found}
