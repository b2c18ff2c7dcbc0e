"""What the reranker reads of a candidate. `conf/retrieval/rerank.yaml` lists the groups in use."""

from gri.induction.components import FeatureGroup
from gri.induction.features.encoder import EncoderFeatures
from gri.induction.features.endings import EndingFeatures
from gri.induction.features.frequency import FrequencyFeatures
from gri.induction.features.meanings import MeaningFeatures
from gri.induction.features.morphology import MorphologyFeatures
from gri.induction.features.names import NameFeatures
from gri.induction.features.precedents import PrecedentFeatures
from gri.induction.features.spelling import SpellingFeatures
from gri.induction.features.vectors import VectorFeatures
from gri.induction.features.word import WordFeatures

__all__ = [
    "EncoderFeatures",
    "EndingFeatures",
    "FeatureGroup",
    "FrequencyFeatures",
    "MeaningFeatures",
    "MorphologyFeatures",
    "NameFeatures",
    "PrecedentFeatures",
    "SpellingFeatures",
    "VectorFeatures",
    "WordFeatures",
]
