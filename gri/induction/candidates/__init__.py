"""Where candidate translations come from. `conf/retrieval/rerank.yaml` lists those in use."""

from gri.induction.candidates.encoder import EncoderNeighbors
from gri.induction.candidates.forms import OtherForms
from gri.induction.candidates.meanings import NearestMeanings, TranslatedForms
from gri.induction.candidates.names import Copy, Transliteration
from gri.induction.candidates.precedents import PrecedentTranslations
from gri.induction.candidates.spelling import SimilarSpellings
from gri.induction.candidates.vectors import NearestVectors
from gri.induction.components import CandidateSource

__all__ = [
    "CandidateSource",
    "Copy",
    "EncoderNeighbors",
    "NearestMeanings",
    "NearestVectors",
    "OtherForms",
    "PrecedentTranslations",
    "SimilarSpellings",
    "TranslatedForms",
    "Transliteration",
]
