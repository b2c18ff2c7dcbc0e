"""`retrieval=rerank`: weigh meaning, morphology, spelling and precedents, and give probabilities.

1. From the seeds that training saw, learn a map, a search by meaning and a transliterator.
2. Fit the reranker on the withheld seeds, which are as new to all of that as a user's words are.
3. In each round, add the surest translations of frequent words to the seeds, and repeat 1 and 2.
4. Repeat 1 with the withheld seeds too. The reranker stays as it is.

Words that an editor has judged count as withheld seeds.
"""

import logging
from collections.abc import Callable
from dataclasses import KW_ONLY, field, replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, TypeAdapter
from pydantic.dataclasses import dataclass

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.induction import candidates as sources
from gri.induction import features as groups
from gri.induction.components import CandidateSource, FeatureGroup, check_storable
from gri.induction.editing.evidence import EditedEvidence, for_reranker, induced_by
from gri.induction.editing.examples import Examples, Trial
from gri.induction.knowledge.encoder import EncodedTargets, WordEncoder, locate
from gri.induction.knowledge.lookalikes import Lookalikes
from gri.induction.knowledge.orthographies import Orthographies
from gri.induction.knowledge.precedents import Pair
from gri.induction.knowledge.settings import EncoderSettings, KnowledgeSettings
from gri.induction.knowledge.tables import Knowledge
from gri.induction.meaning.fitting import Languages
from gri.induction.meaning.settings import MeaningSettings
from gri.induction.reranked import RerankingTranslator
from gri.induction.reranker_training import RerankerSettings, TooFewExamples
from gri.induction.retrieval import CslsTranslator, Evidence, Retrieval, Translator
from gri.induction.shortlist import Shortlister
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.training import fit_transliterator
from gri.induction.tuning import Share

log = logging.getLogger(__name__)

FEWEST_WITHHELD = 20  # words: fewer cannot fill the reranker's folds
ALPHABETICAL = 0.8  # of the words follow an earlier one; not all, as alphabets differ in order
MOST_INDUCED = 0.999  # a probability of 1 marks a seed

OptionalGroup = Literal["vectors", "frequency", "spelling", "precedents", "endings"]
CLUE_OF = {"meanings": "vectors", "morphology": "precedents", "names": "spelling"}
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]  # it names a folder of the run


def default_sources() -> dict[str, CandidateSource | None]:
    return {
        "transliteration": sources.Transliteration(),
        "copy": sources.Copy(),
        "meanings": sources.NearestMeanings(),
        "encoder": sources.EncoderNeighbors(),
        "translated_forms": sources.TranslatedForms(),
        "spelling": sources.SimilarSpellings(),
        "vectors": sources.NearestVectors(),
        "precedents": sources.PrecedentTranslations(),
        "forms": sources.OtherForms(),
    }


def default_groups() -> dict[str, FeatureGroup | None]:
    return {
        "word": groups.WordFeatures(),
        "vectors": groups.VectorFeatures(),
        "meanings": groups.MeaningFeatures(),
        "morphology": groups.MorphologyFeatures(),
        "names": groups.NameFeatures(),
        "frequency": groups.FrequencyFeatures(),
        "spelling": groups.SpellingFeatures(),
        "precedents": groups.PrecedentFeatures(),
        "endings": groups.EndingFeatures(),
        "encoder": groups.EncoderFeatures(),
    }


@dataclass(frozen=True)
class Reranking(Retrieval):
    """`conf/retrieval/rerank.yaml` explains each key."""

    withheld_words: Annotated[int, Field(ge=FEWEST_WITHHELD)] = 1000
    withheld_share: Share = 0.2
    rounds: NonNegativeInt = 1
    words: PositiveInt = 30_000
    confidence: Share = 0.3
    clues: tuple[OptionalGroup, ...] = get_args(OptionalGroup)
    encoder: str | None = None
    encoder_layers: PositiveInt = 6
    encoder_epochs: NonNegativeInt = 2
    encoder_words: PositiveInt = 30_000
    seed: NonNegativeInt = 1
    _: KW_ONLY
    encoder_revision: str | None = None
    withheld_lateness: Annotated[NonNegativeFloat, Field(le=10)] = 2
    shortlist: Annotated[int, Field(ge=2, le=1000)] = 72
    candidates: dict[Name, CandidateSource | None] = field(default_factory=default_sources)
    features: dict[Name, FeatureGroup | None] = field(default_factory=default_groups)
    knowledge: KnowledgeSettings = field(default_factory=KnowledgeSettings)
    meaning: MeaningSettings | None = field(default_factory=MeaningSettings)
    transliteration: TransliterationSettings = field(
        default_factory=partial(TransliterationSettings, signs=True)
    )
    reranker: RerankerSettings = field(default_factory=RerankerSettings)
    encoder_tuning: EncoderSettings = field(default_factory=EncoderSettings)

    def __post_init__(self) -> None:
        """What can be found wrong now must not wait for training."""
        for key, chosen in ("candidates", self._sources), ("features", self._groups):
            if not chosen:
                raise InputError(f"retrieval.{key} must list at least one")
            for component in chosen.values():
                check_storable(component)
        if self.encoder:
            WordEncoder.open(self._encoder_files[0], self.encoder_tuning, layers=1)

    @property
    def reads_usage(self) -> bool:
        return self.meaning is not None

    @property
    def answers_with_seeds(self) -> bool:
        return True

    def withhold(self, train: Dictionary) -> tuple[Dictionary, Dictionary]:
        how = self.withheld_words, self.withheld_share, self.withheld_lateness
        seeds, withheld = split_seeds(train, *how)
        if len(withheld.translations()) < FEWEST_WITHHELD:
            return super().withhold(train)
        return seeds, withheld

    def fit(self, evidence: Evidence) -> Translator:
        try:
            return self._fit(for_reranker(evidence))
        except TooFewExamples:
            log.warning(
                "Too few seeds to fit a reranker: give some hundreds of words that the corpora "
                "have. Translations are ranked by CSLS, and their scores are not probabilities"
            )
            return _by_csls(evidence)

    def refitter(self, scored: Translator) -> Callable[[Evidence], Translator]:
        """The induced pairs are kept, which spares the rounds."""
        if (induced := induced_by(scored)) is None:
            return _by_csls
        return lambda evidence: self.fit(replace(for_reranker(evidence), induced=induced))

    def _fit(self, evidence: EditedEvidence) -> Translator:
        source, target = evidence.source.vocabulary, evidence.target.vocabulary
        if not all(part.known(source, target) for part in (evidence.seeds, evidence.withheld)):
            raise TooFewExamples
        learn = self._learner(evidence)
        seeds, withheld = _pairs(evidence.seeds), _pairs(evidence.withheld)
        fit = partial(Examples.of(evidence).fit, settings=self.reranker, seed=self.seed)
        induced = list(evidence.induced or ())
        for _ in range(self.rounds if evidence.induced is None else 0):
            induced = self._induce(fit(learn(seeds + induced)))
        encoded = self._encode(evidence)
        trial = fit(learn(seeds + induced, encoded))
        reranker, guesses = trial.translator.reranker, trial.delivered
        del trial  # with its own copy of the space
        shortlister = learn(seeds + withheld + _unsettled(induced, evidence), encoded)
        translator = RerankingTranslator(shortlister, reranker, self._record())
        translator = translator.with_phrases(evidence)
        translator.withheld_guesses = guesses
        return translator

    def _learner(self, evidence: Evidence) -> Callable[..., Shortlister]:
        """`_learn`, given all that does not depend on the pairs."""
        source, target = evidence.source.vocabulary, evidence.target.vocabulary
        orthographies = Orthographies.of(source, target, self.knowledge)
        lookalikes = Lookalikes.of(target.normalized, self.knowledge)
        trained = evidence.trained or (Embeddings(evidence.source), Embeddings(evidence.target))
        languages = Languages.of(*trained, self.meaning) if self.meaning else None
        return partial(self._learn, evidence, orthographies, lookalikes, languages)

    def _learn(
        self,
        evidence: Evidence,
        orthographies: Orthographies,
        lookalikes: Lookalikes,
        languages: Languages | None,
        pairs: list[Pair],
        encoded: EncodedTargets | None = None,
    ) -> Shortlister:
        known = replace(evidence.seeds, pairs=tuple((p.word, p.translation) for p in pairs))
        transliterator = fit_transliterator(
            _normalized(known, evidence),
            orthographies.target_spellings.language,
            evidence.source.vocabulary.normalized,
            self.transliteration,
            self.seed,
        )
        space = evidence.space(known, self.knowledge.hub_words).cpu()
        knowledge = Knowledge.of(
            space, self.knowledge, orthographies, lookalikes, transliterator, pairs, encoded
        )
        if languages:
            knowledge = replace(knowledge, meanings=languages.joined(knowledge.precedents))
        return Shortlister.fit(knowledge, self._sources, self._groups, self.shortlist)

    def _encode(self, evidence: Evidence) -> EncodedTargets | None:
        if not self.encoder:
            return None
        encoder = WordEncoder.open(self._encoder_files[0], self.encoder_tuning, self.encoder_layers)
        pairs = _normalized(evidence.seeds, evidence)
        encoder.tune(pairs, self.encoder_epochs, self.seed)
        if not encoder.matches(_normalized(evidence.withheld, evidence)):
            log.warning("%s does not seem to know these languages, and is left out", self.encoder)
            return None
        targets = evidence.target.vocabulary.normalized[: self.encoder_words]
        commit = None if self.encoder_epochs else self._encoder_files[1]
        return EncodedTargets.of(encoder, targets, list(dict(pairs)), commit)

    def _induce(self, trial: Trial) -> list[Pair]:
        """The translator has learnt the withheld words' answers, so theirs come from `unseen`."""
        translator, unseen = trial.translator, trial.unseen
        source, seeds = translator.space.source.vocabulary, translator.shortlister.knowledge.seeds
        frequent = zip(source.words[: self.words], source.normalized, strict=False)
        words = {word: normalized for word, normalized in frequent if normalized not in seeds}
        guessed = zip(words.items(), translator.guess(list(words), 1), strict=True)
        return [
            Pair(word, translation, min(probability, MOST_INDUCED))
            for (word, normalized), guesses in guessed
            for translation, probability in unseen.get(normalized, guesses)
            if probability >= self.confidence
        ]

    @property
    def _sources(self) -> dict[str, CandidateSource]:
        return {name: source for name, source in self.candidates.items() if source}

    @property
    def _groups(self) -> dict[str, FeatureGroup]:
        off = set(get_args(OptionalGroup)) - set(self.clues)
        chosen = self.features.items()
        return {
            name: group for name, group in chosen if group and CLUE_OF.get(name, name) not in off
        }

    @cached_property
    def _encoder_files(self) -> tuple[Path, str | None]:
        assert self.encoder
        return locate(self.encoder, self.encoder_revision)

    def _record(self) -> dict[str, Any]:
        """The settings that a stored translator does not need, with the encoder's commit."""
        needed = {"candidates", "features", "shortlist", "knowledge"}
        record = TypeAdapter(Reranking).dump_python(self, mode="json", exclude=needed)
        return record | {"encoder_revision": self._encoder_files[1] if self.encoder else None}


def split_seeds(
    train: Dictionary, words: int, share: float, lateness: float = 2
) -> tuple[Dictionary, Dictionary]:
    """The seeds to train on, and those of `words` source words, but at most `share` of them all.

    A word is drawn in proportion to its place to the power `lateness`. Dictionaries tend to list
    frequent words first: those are worth most in training, and are least like the words that are
    left to translate. In a list that is in alphabetical order, a word's place says nothing.
    """
    normalize = train.normalizer
    listed = list(dict.fromkeys(normalize(word) for word, _ in train.pairs))
    ascending = sum(one < other for one, other in pairwise(listed)) > ALPHABETICAL * len(listed)
    weights = np.arange(1, len(listed) + 1, dtype=float) ** (0 if ascending else lateness)
    waits = np.random.default_rng(0).exponential(size=len(listed)) / weights
    chosen = {listed[at] for at in waits.argsort()[: min(words, int(share * len(listed)))]}
    kept = tuple(pair for pair in train.pairs if normalize(pair[0]) not in chosen)
    withheld = tuple(pair for pair in train.pairs if normalize(pair[0]) in chosen)
    return replace(train, pairs=kept), replace(train, pairs=withheld)


def _by_csls(evidence: Evidence) -> Translator:
    everything = evidence.seeds.pairs + evidence.withheld.pairs
    return CslsTranslator(evidence.space(replace(evidence.seeds, pairs=everything)))


def _unsettled(induced: list[Pair], evidence: EditedEvidence) -> list[Pair]:
    """Those of words that have no given translation, and that no editor has rejected."""
    source, target = evidence.source.vocabulary.normalizer, evidence.target.vocabulary.normalizer
    known = {source(word) for word, _ in evidence.withheld.pairs}
    rejected = {(source(word), target(to)) for word, to in evidence.verdicts.rejected}
    return [
        pair
        for pair, word in zip(induced, source.each([pair.word for pair in induced]), strict=True)
        if word not in known and (word, target(pair.translation)) not in rejected
    ]


def _normalized(dictionary: Dictionary, evidence: Evidence) -> list[tuple[str, str]]:
    """The pairs of single words."""
    source, target = evidence.source.vocabulary.normalizer, evidence.target.vocabulary.normalizer
    return [(source(word), target(to)) for word, to in dictionary.pairs if " " not in word + to]


def _pairs(dictionary: Dictionary) -> list[Pair]:
    return [Pair(*pair) for pair in dictionary.pairs]
