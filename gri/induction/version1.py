"""Opening a reranker of format 1, which stored neither its settings nor its tables.

These are the numbers of release 0.1. They must never follow a change to the defaults.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from gri.core.arrays import as_numpy, as_tensor, read_arrays
from gri.geometry.neighbors import nearest
from gri.induction import candidates, features
from gri.induction.knowledge.lookalikes import Lookalikes
from gri.induction.knowledge.orthographies import Orthographies
from gri.induction.knowledge.precedents import Pair, Precedents
from gri.induction.knowledge.settings import EncoderSettings, KnowledgeSettings
from gri.induction.knowledge.tables import Knowledge
from gri.induction.network import Network
from gri.induction.reranker import Reranker
from gri.induction.shortlist import Shortlister
from gri.induction.space import SharedSpace
from gri.induction.transliteration.transliterator import Transliterator

WIDTH, REACH, STRAY, ENCODER_TOKENS = 80, 3, 0.01, 12
SETTINGS = KnowledgeSettings(
    hub_words=20_000,
    rarity=0.12,
    common_words=10_000,
    rank_offset=100,
    rare_letter=1e-3,
    trigram_smoothing=5,
    native_words=0,
    native_letters=3,
    stem_letters=24,
    shortest_stem=3,
    relatives=10,
    pooling_power=4,
    forms=5,
    form_kinship=0.6,
    form_cosine=0.2,
    form_rarity=0.05,
    precedents_by_stem=8,
    precedents_by_meaning=8,
)
SOURCES = {
    "transliteration": candidates.Transliteration(),
    "copy": candidates.Copy(),
    "vectors": candidates.NearestVectors(count=32),
    "spelling": candidates.SimilarSpellings(
        count=16, beam=64, least_reading=5e-4, least_ratio=1e-5, frequency_power=0.7
    ),
    "encoder": candidates.EncoderNeighbors(count=8),
    "precedents": candidates.PrecedentTranslations(),
    "forms": candidates.OtherForms(of={"precedents": 4, "vectors": 3, "spelling": 2}),
}
GROUPS = {
    "word": features.WordFeatures(),
    "vectors": features.VectorFeatures(sharpness=12, leaders=10),
    "frequency": features.FrequencyFeatures(),
    "spelling": features.SpellingFeatures(
        least_log_probability=-25, least_per_letter=-4, least_log_odds=-8, vowels="aeiouyh'"
    ),
    "precedents": features.PrecedentFeatures(power=2, shrinkage=0.3),
    "endings": features.EndingFeatures(
        target_sizes=(1, 3), longest_source_ending=4, classes=200, smoothing=12
    ),
    "encoder": features.EncoderFeatures(),
}
RENAMED_FEATURES = {
    "vectors/family_csls": "vectors/pooled_csls",
    "vectors/family_csls_margin": "vectors/pooled_csls_margin",
    "spelling/chance": "spelling/log_probability",
    "spelling/chance_margin": "spelling/log_probability_margin",
    "spelling/chance_per_letter": "spelling/per_letter",
    "spelling/coined": "spelling/outside_vocabulary",
}


class TorchPrecedents(Precedents):
    """In a small batch, torch's `topk` chose among the pairs of one word, and not the earliest."""

    def nearest_places(self, vectors: np.ndarray, k: int) -> np.ndarray:
        return as_numpy(nearest(as_tensor(vectors), as_tensor(self.vectors), k)[1])


def open_reranker(space: SharedSpace, folder: Path) -> tuple[Shortlister, Reranker]:
    parts = read_arrays(folder / "reranker.npz", 1)
    names = [RENAMED_FEATURES.get(name, name) for name in parts["names"]]
    encoded = None
    if "encoder/csls" in names:
        from gri.induction.knowledge.encoder import EncodedTargets, WordEncoder

        encoder = WordEncoder.open(folder / "encoder", EncoderSettings(tokens=ENCODER_TOKENS))
        targets = read_arrays(folder / "encoder" / "targets.npz", 1)
        encoded = EncodedTargets(encoder, targets["keys"], targets["hubness"])

    reader = _network(parts, "letters") if parts["letters"] else Network.empty()
    transliterator = Transliterator(parts["chunks"], parts["letters"], reader, REACH, STRAY)
    orthographies = Orthographies.of(space.source.vocabulary, space.target.vocabulary, SETTINGS)
    pairs = [Pair(*pair) for pair in parts["pairs"]]
    lookalikes = Lookalikes.of(space.target.vocabulary.normalized, SETTINGS)
    knowledge = Knowledge.of(
        space, SETTINGS, orthographies, lookalikes, transliterator, pairs, encoded
    )
    knowledge = replace(knowledge, precedents=TorchPrecedents(**vars(knowledge.precedents)))

    both = _side_by_side(_network(parts, "judge"), _network(parts, "chooser"))
    reranker = Reranker(names, both, parts["calibration"], parts["correction"])
    return Shortlister.fit(knowledge, SOURCES, GROUPS, WIDTH), reranker


def _network(parts: dict[str, Any], name: str) -> Network:
    return Network(parts[f"{name}_hidden"], parts[f"{name}_output"])


def _side_by_side(one: Network, other: Network) -> Network:
    weights = block_diag(one.output[:-1], other.output[:-1])
    biases = np.hstack([one.output[-1], other.output[-1]])
    return Network(np.hstack([one.hidden, other.hidden]), np.vstack([weights, biases]))
