"""What a translator knows of phrases, and its answers to them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from gri.core.arrays import open_folder, save_folder
from gri.data.embeddings import Collocations
from gri.induction.knowledge.tables import Knowledge
from gri.induction.phrases import whole
from gri.induction.phrases.choice import Weights, probabilities
from gri.induction.phrases.composition import Composer, Part, Words
from gri.induction.phrases.side import Side
from gri.induction.retrieval import Candidates

FORMAT_VERSION = 1
LONGEST_PHRASE = 12  # words; anything longer is a sentence
TRANSLATIONS = 8  # of each word, that are tried in a phrase
OTHER_FORM = 0.3  # the probability of another form of a translation, beside the translation's

RankWords = Callable[[Sequence[str], int], list[Candidates]]


@dataclass(frozen=True)
class Phrasebook:
    knowledge: Knowledge
    source: Side
    target: Side
    weights: Weights

    @classmethod
    def of(cls, knowledge: Knowledge, source: Collocations, target: Collocations) -> Self:
        space = knowledge.space
        sides = Side(space.source.vocabulary, source), Side(space.target.vocabulary, target)
        return cls(knowledge, *sides, whole.WEIGHTS)

    @classmethod
    def without_corpora(cls, knowledge: Knowledge) -> Self:
        """It translates word by word, and knows only those compounds that are words."""
        sides = knowledge.space.source, knowledge.space.target
        return cls.of(knowledge, *(Collocations.unknown(len(side.vocabulary)) for side in sides))

    @cached_property
    def source_phrases(self) -> list[tuple[str, int]]:
        """The source corpus's fixed phrases and their counts, the commonest first."""
        return self.source.fixed_phrases()

    def translate(self, phrases: Sequence[str], k: int, rank_words: RankWords) -> list[Candidates]:
        """None for a phrase with a word that cannot be translated."""
        split = [self.source.words_of(phrase) for phrase in phrases]
        split = [words if len(words) <= LONGEST_PHRASE else [] for words in split]
        distinct = list(dict.fromkeys(word for words in split for word in words))
        known = dict(zip(distinct, rank_words(distinct, TRANSLATIONS), strict=True))
        ranked = []
        for words in split:
            parts = [self._part(word, known[word]) for word in words]
            is_known = parts and all(part.translations for part in parts)
            ranked.append(self._ranked(parts)[:k] if is_known else [])
        return ranked

    def _ranked(self, parts: Sequence[Part]) -> Candidates:
        candidates = whole.candidates_of(parts, self._composer)
        features = whole.features_of(candidates, parts, self._composer)
        scores = probabilities(features, self.weights).tolist()
        return sorted(zip(map(" ".join, candidates), scores, strict=True), key=lambda c: -c[1])

    def _part(self, word: str, translations: Candidates) -> Part:
        likeliest_first = sorted(self._with_forms(translations), key=lambda each: -each[1])
        best: dict[Words, float] = {}
        for words, probability in likeliest_first:
            best.setdefault(words, probability)
        return Part(best, float(self.source.content[self.source.rows_of([word])[0]]))

    def _with_forms(self, translations: Candidates) -> Iterator[tuple[Words, float]]:
        vocabulary = self.target.vocabulary
        for translation, probability in translations:
            if (row := vocabulary.find(translation)) is None:
                yield tuple(translation.split()), probability
                continue
            yield (vocabulary[row],), probability
            for form in self.knowledge.forms[row].tolist():
                if form >= 0:
                    yield (vocabulary[form],), OTHER_FORM * probability

    @cached_property
    def _composer(self) -> Composer:
        return Composer(self.target)

    def save(self, folder: Path) -> None:
        self.source.collocations.save(folder / "source")
        self.target.collocations.save(folder / "target")
        save_folder(folder, FORMAT_VERSION, weights=self.weights)

    @classmethod
    def open(cls, folder: Path, knowledge: Knowledge) -> Self:
        open_folder(folder, FORMAT_VERSION)
        return cls.of(knowledge, *(Collocations.open(folder / s) for s in ("source", "target")))
