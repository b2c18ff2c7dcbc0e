"""`retrieval=rerank`: weigh vectors, spelling and precedents, and state the chance of being right.

1. Map by the seeds that training saw, and learn from them how words are transliterated.
2. Fit the reranker on the withheld seeds, which are as new to all of that as a user's words are.
3. In each round, add the surest translations of frequent words to the seeds, and repeat 1 and 2.
4. Repeat 1 with the withheld seeds too. The reranker stays as it is.
"""

import logging
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from gri.core.arrays import load_arrays, save_arrays
from gri.data.dictionary import Dictionary
from gri.induction.encoder import EncodedTargets, WordEncoder
from gri.induction.precedents import Pair
from gri.induction.reranker import Reranker, TooFewExamples
from gri.induction.retrieval import Candidates, CslsTranslator, Evidence, Retrieval, Translator
from gri.induction.shortlist import Shortlist, Shortlister
from gri.induction.space import SharedSpace
from gri.induction.transliteration.spelling import Spellings
from gri.induction.transliteration.transliterator import Transliterator
from gri.induction.withholding import split_seeds
from gri.text.tokens import normalize

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
BATCH = 1024  # words
FEWEST_WITHHELD = 20  # words
HUB_WORDS = 20_000  # the source words from which hubness is measured

Clue = Literal["vectors", "frequency", "spelling", "precedents", "endings"]


class RerankingTranslator(Translator):
    kind = "rerank"
    calibrated = True

    def __init__(self, shortlister: Shortlister, reranker: Reranker) -> None:
        super().__init__(shortlister.space)
        self.shortlister, self.reranker = shortlister, reranker
        self._given: dict[str, list[str]] = {}
        for pair in shortlister.pairs:
            if pair.chance == 1:
                self._given.setdefault(normalize(pair.word), []).append(pair.translation)

    def rank(self, words: Sequence[str], k: int) -> list[Candidates]:
        """A seed's own translations come first, as certain."""
        ranked = []
        for word, guesses in zip(words, self.guess(words, k), strict=True):
            if given := self._given.get(normalize(word)):
                chances = dict(guesses)
                given = sorted(given, key=lambda target: -chances.get(target, 0))
                guesses = [(target, 1.0) for target in given] + [
                    guess for guess in guesses if guess[0] not in given
                ]
            ranked.append(guesses[:k])
        return ranked

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
        ranked = []
        for start in range(0, len(words), BATCH):
            shortlist = self.shortlister(words[start : start + BATCH])
            chances = self.reranker.chances(shortlist)
            best = np.lexsort((-chances, ~shortlist.real))[:, :k]
            columns = shortlist.candidates, chances, shortlist.real
            for line in zip(
                *(np.take_along_axis(c, best, 1).tolist() for c in columns), strict=True
            ):
                ranked.append([(word, p) for word, p, real in zip(*line, strict=True) if real])
        return ranked

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_arrays(
            folder / "reranker.npz",
            FORMAT_VERSION,
            pairs=[astuple(pair) for pair in self.shortlister.pairs],
            **self.shortlister.transliterator.parts(),
            **self.reranker.parts(),
        )
        if self.shortlister.encoded:
            self.shortlister.encoded.save(folder / "encoder")

    @classmethod
    def restore(cls, space: SharedSpace, folder: Path) -> Self:
        parts = load_arrays(folder / "reranker.npz", FORMAT_VERSION)
        spellings = Spellings(space.target.vocabulary.words)
        pairs = [Pair(*pair) for pair in parts["pairs"]]
        reranker, transliterator = Reranker.of_parts(parts), Transliterator.of_parts(parts)
        encoded = (
            EncodedTargets.load(folder / "encoder") if "encoder/csls" in reranker.names else None
        )
        return cls(Shortlister(space, spellings, transliterator, pairs, encoded), reranker)


@dataclass(frozen=True)
class Reranking(Retrieval):
    withheld_words: Annotated[int, Field(ge=FEWEST_WITHHELD)] = 1000
    withheld_share: Annotated[float, Field(gt=0, lt=1)] = 0.2
    rounds: NonNegativeInt = 1
    words: PositiveInt = 30_000
    confidence: Annotated[float, Field(gt=0, lt=1)] = 0.5
    clues: tuple[Clue, ...] = ("vectors", "frequency", "spelling", "precedents", "endings")
    encoder: str | None = None
    encoder_layers: PositiveInt = 6
    encoder_epochs: NonNegativeInt = 2
    encoder_words: PositiveInt = 30_000
    seed: NonNegativeInt = 1

    def __post_init__(self) -> None:
        if self.encoder:
            WordEncoder.open(self.encoder, layers=1)  # a wrong name must not wait for training

    def withhold(self, train: Dictionary) -> tuple[Dictionary, Dictionary]:
        seeds, withheld = split_seeds(train, self.withheld_words, self.withheld_share)
        if len(withheld.translations()) < FEWEST_WITHHELD:
            return super().withhold(train)
        return seeds, withheld

    def fit(self, evidence: Evidence) -> Translator:
        try:
            return self._fit(evidence)
        except TooFewExamples:
            log.warning(
                "Too few seeds to fit a reranker: give some hundreds of words that the corpora "
                "have. Translations are ranked by CSLS, and their scores are not chances"
            )
            everything = Dictionary(evidence.seeds.pairs + evidence.withheld.pairs)
            return CslsTranslator(evidence.space(everything))

    def _fit(self, evidence: Evidence) -> Translator:
        vocabularies = evidence.source.vocabulary, evidence.target.vocabulary
        if not all(len(part.rows(*vocabularies)) for part in (evidence.seeds, evidence.withheld)):
            raise TooFewExamples
        spellings = Spellings(evidence.target.vocabulary.words)
        learn = partial(self._learn, evidence, spellings)
        seeds, withheld = _pairs(evidence.seeds), _pairs(evidence.withheld)
        induced: list[Pair] = []
        for _ in range(self.rounds):
            induced = self._induce(self._reranked(learn(seeds + induced), evidence.withheld), seeds)
        encoded = self._encode(evidence)
        reranker = self._reranked(learn(seeds + induced, encoded), evidence.withheld).reranker
        known = {normalize(pair.word) for pair in withheld}
        induced = [pair for pair in induced if normalize(pair.word) not in known]
        return RerankingTranslator(learn(seeds + withheld + induced, encoded), reranker)

    def _learn(
        self,
        evidence: Evidence,
        spellings: Spellings,
        pairs: list[Pair],
        encoded: EncodedTargets | None = None,
    ) -> Shortlister:
        known = Dictionary(tuple((pair.word, pair.translation) for pair in pairs))
        words = evidence.source.vocabulary.words
        transliterator = Transliterator.fit(known.pairs, spellings.language, words, self.seed)
        space = evidence.space(known, HUB_WORDS).cpu()
        return Shortlister(space, spellings, transliterator, pairs, encoded)

    def _encode(self, evidence: Evidence) -> EncodedTargets | None:
        if not self.encoder:
            return None
        encoder = WordEncoder.open(self.encoder, self.encoder_layers)
        encoder.tune(evidence.seeds.pairs, self.encoder_epochs, self.seed)
        targets = evidence.target.vocabulary.words[: self.encoder_words]
        return EncodedTargets.of(encoder, targets, list(evidence.seeds.translations()))

    def _reranked(self, shortlister: Shortlister, withheld: Dictionary) -> RerankingTranslator:
        translations = withheld.translations()
        shortlist = shortlister(list(translations))
        right = judged(shortlist, list(translations.values()))
        groups = {"word", "encoder", *self.clues}
        names = [name for name in shortlist.features if name.partition("/")[0] in groups]
        return RerankingTranslator(shortlister, Reranker.fit(shortlist, right, names, self.seed))

    def _induce(self, translator: RerankingTranslator, seeds: list[Pair]) -> list[Pair]:
        known = {normalize(pair.word) for pair in seeds}
        frequent = translator.space.source.vocabulary.words[: self.words]
        words = [word for word in frequent if normalize(word) not in known]
        return [
            Pair(word, translation, min(chance, 0.999))
            for word, guesses in zip(words, translator.guess(words, 1), strict=True)
            for translation, chance in guesses
            if chance >= self.confidence
        ]


def judged(shortlist: Shortlist, answers: Sequence[Sequence[str]]) -> np.ndarray:
    """Whether each candidate (n, k) is among its word's answers."""
    gold = [set(map(normalize, each)) for each in answers]
    lines = zip(shortlist.candidates, gold, strict=True)
    return shortlist.real & [[normalize(word) in right for word in line] for line, right in lines]


def _pairs(dictionary: Dictionary) -> list[Pair]:
    return [Pair(*pair) for pair in dictionary.pairs]
