"""`retrieval=rerank`: which seeds are kept from training, and how a run's evidence meets `fit`."""

import logging
from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, TypeAdapter
from pydantic.dataclasses import dataclass

from gri.core.errors import InputError
from gri.core.files import checksum
from gri.core.options import Share
from gri.data.dictionary import Dictionary
from gri.data.withholding import FEWEST_WITHHELD, split_seeds
from gri.induction.components import check_storable
from gri.induction.fit import FitSettings, fit
from gri.induction.knowledge.encoder import EncodedTargets, EncoderSettings, WordEncoder, locate
from gri.induction.knowledge.seeds import Seed, single_words
from gri.induction.ranker_training import Start, TooFewExamples
from gri.induction.retrieval import CslsTranslator, Evidence, Retrieval, Translator
from gri.induction.space import SharedSpace
from gri.lexicon.links import WordLinks

log = logging.getLogger(__name__)

HUB_WORDS = 3000  # source words that measure hubness in the run's space, which ranks nothing here


@dataclass(frozen=True, kw_only=True)
class Reranking(FitSettings, Retrieval):
    """`conf/retrieval/rerank.yaml` has the values, and explains each."""

    reads_languages: ClassVar[bool] = True
    answers_with_seeds: ClassVar[bool] = True

    least_anchors: NonNegativeInt
    withheld_words: Annotated[int, Field(ge=FEWEST_WITHHELD)]
    withheld_share: Share
    withheld_lateness: Annotated[NonNegativeFloat, Field(le=10)]
    encoder: str | None
    encoder_revision: str | None
    encoder_layers: PositiveInt
    encoder_epochs: NonNegativeInt
    encoder_words: PositiveInt
    encoder_tuning: EncoderSettings = field(default_factory=EncoderSettings)

    def __post_init__(self) -> None:
        """What can be found wrong now must not wait for training."""
        for key, named in ("candidates", self.candidates), ("features", self.features):
            if not any(named.values()):
                raise InputError(f"retrieval.{key} must list at least one")
            for component in filter(None, named.values()):
                check_storable(component)
        if self.ranker.start:
            Start.read(self.ranker.start)
        if self.encoder:
            WordEncoder.open(self._encoder_files[0], self.encoder_tuning, layers=1)

    def withhold(self, train: Dictionary) -> tuple[Dictionary, Dictionary]:
        """A small dictionary anchors nothing, so that all its words can adapt the ranker."""
        words = len(set(train.groups))
        if min(words, words if train.in_text is None else train.in_text) < self.least_anchors:
            return replace(train, pairs=()), train
        return split_seeds(train, self.withheld_words, self.withheld_share, self.withheld_lateness)

    def fit(self, evidence: Evidence) -> Translator:
        def shared_space(pairs: Sequence[Seed]) -> SharedSpace:
            seeds = replace(evidence.seeds, pairs=tuple(pair[:2] for pair in pairs))
            return evidence.space(seeds, HUB_WORDS)

        assert evidence.languages
        source, target = evidence.languages
        links = evidence.links or WordLinks.none(len(source.counts), len(target.counts))
        known, encode = (evidence.lexicon, links), partial(self._encode, evidence)
        try:
            translator = fit(
                source, target, *known, evidence.trained_words, shared_space, encode, self
            )
        except TooFewExamples:
            log.warning(
                "Too few seeds to fit a reranker: give some dozens of words that the corpora "
                "have. Translations are ranked by CSLS, and their scores are not probabilities"
            )
            everything = evidence.seeds.pairs + evidence.withheld.pairs
            return CslsTranslator(evidence.space(replace(evidence.seeds, pairs=everything)))
        translator.fitted_by = self._record()
        return translator

    def _encode(
        self, evidence: Evidence, seeds: Sequence[Seed], withheld: Sequence[Seed]
    ) -> EncodedTargets | None:
        if not self.encoder:
            return None
        vocabularies = evidence.source.vocabulary, evidence.target.vocabulary
        encoder = WordEncoder.open(self._encoder_files[0], self.encoder_tuning, self.encoder_layers)
        pairs = single_words(seeds, *vocabularies)
        encoder.tune(pairs, self.encoder_epochs, self.seed)
        if not encoder.matches(single_words(withheld, *vocabularies)):
            log.warning("%s does not seem to know these languages, and is left out", self.encoder)
            return None
        targets = evidence.target.vocabulary.normalized[: self.encoder_words]
        commit = None if self.encoder_epochs else self._encoder_files[1]
        return EncodedTargets.of(encoder, targets, list(dict(pairs)), commit)

    @cached_property
    def _encoder_files(self) -> tuple[Path, str | None]:
        assert self.encoder
        return locate(self.encoder, self.encoder_revision)

    def _record(self) -> dict[str, Any]:
        """The settings that a stored translator does not need, with the encoder's commit."""
        needed = {"candidates", "features", "shortlist"}
        record = TypeAdapter(Reranking).dump_python(self, mode="json", exclude=needed)
        record["ranker"]["start"] = self.ranker.start and checksum(self.ranker.start)
        return record | {"encoder_revision": self._encoder_files[1] if self.encoder else None}
