"""`experiment=best` as it would run on a shorter seed dictionary."""

from dataclasses import replace

from pydantic import PositiveInt
from pydantic.dataclasses import dataclass

from gri.data.dictionary import Dictionary
from gri.induction.reranking import Reranking


@dataclass(frozen=True, kw_only=True)
class FewerSeeds(Reranking):
    first_words: PositiveInt = 1000  # source words of the training dictionary; no stage sees more

    def withhold(self, train: Dictionary) -> tuple[Dictionary, Dictionary]:
        normalize = train.normalizer
        kept = set(map(normalize, list(train.translations())[: self.first_words]))
        pairs = tuple(pair for pair in train.pairs if normalize(pair[0]) in kept)
        return super().withhold(replace(train, pairs=pairs))
