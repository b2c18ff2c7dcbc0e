"""What the ranker reads of a candidate. `conf/retrieval/rerank.yaml` lists the groups in use.

Arrays have a line for each word and a column for each candidate, unless a comment says otherwise.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.special import softmax

from gri.core.options import Share
from gri.geometry.neighbors import highest
from gri.induction.components import FeatureGroup, Features, Learnt
from gri.induction.knowledge.model import EVERYDAY, BilingualModel
from gri.induction.shortlist import Shortlist
from gri.induction.transliteration import spelling
from gri.induction.transliteration.spelling import similarities
from gri.language.libraries import RAREST
from gri.language.spellings import romanize, romanized_array


class SimilarityFeatures(FeatureGroup):
    """How near a candidate is in meaning, beside rival candidates and rival source words."""

    sharpness: PositiveFloat = 8  # of the softmax over CSLS: a lead of 0.09 doubles a share
    least_margin: float = -1.5  # a candidate that trails by more is simply unrelated

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, compared, floor = shortlist.queries, shortlist.is_compared, self.least_margin
        cosines = (shortlist.vectors @ queries.similarities.vectors[..., None])[..., 0]
        measures = {
            "cosine": cosines,
            "context": shortlist.scores - cosines,
            "csls": shortlist.csls,
            "everyday": shortlist.csls - shortlist.model.unusualness[shortlist.rows],
            "reverse": shortlist.scores - _best_rival_scores(shortlist),
        }
        features = {"compared": compared}
        for name, values in measures.items():
            best = np.where(compared, values, floor).max(axis=1, keepdims=True)
            features[name] = values * compared
            features[f"{name}_margin"] = np.where(compared, values - best, floor / 2).clip(floor)
            features[f"{name}_best"] = best
        margins = np.where(compared, features["everyday_margin"], floor)
        shares = softmax(self.sharpness * margins, axis=1)
        lemmas = shortlist.lemmas
        same_lexeme = (lemmas[..., None] == lemmas[:, None]) & compared[:, None]  # (n, k, k)
        centroid = shares[:, None] @ shortlist.vectors  # (n, 1, dim)
        return features | {
            "rank": np.log1p((-margins).argsort(axis=1, kind="stable").argsort(axis=1)),
            "lexeme_margin": np.where(same_lexeme, margins[:, None], floor).max(axis=-1),
            "lexeme_share": np.sqrt((same_lexeme @ shares[..., None])[..., 0]),
            "centrality": (shortlist.vectors @ centroid.mT)[..., 0] * compared,
        }


def _best_rival_scores(shortlist: Shortlist) -> np.ndarray:
    """Each candidate's similarity to its nearest source word that is no form of the word."""
    similarity, rows = shortlist.model.similarity, shortlist.compared_rows
    rivals, scores = similarity.rivals[rows], similarity.rival_scores[rows]  # (n, k, rivals)
    lines = np.arange(len(rows)).repeat(rivals[0].size)
    is_own = shortlist.queries.forms[lines, rivals.ravel()].reshape(rivals.shape) > 0
    return np.where(is_own, scores[..., -1:], scores).max(axis=-1)


class VectorFeatures(FeatureGroup):
    """The two forms' own vectors, as the run's graph and mapping have them."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        space = shortlist.model.space
        cosines = np.vecdot(space.target.at(shortlist.rows), shortlist.queries.own_vectors[:, None])
        return {"cosine": cosines, "cosine_margin": shortlist.margin(cosines)}


class FrequencyFeatures(FeatureGroup):
    """A word and its translation tend to be about as frequent, and both lemmas or both not."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, rows = shortlist.queries, shortlist.rows
        source, target = shortlist.model.source, shortlist.model.target
        own = (source.counts[queries.rows] * (queries.rows >= 0))[:, None]
        count = (queries.forms @ source.counts)[:, None] + 1
        share = np.log(count / source.counts.sum())
        counts = np.maximum(target.lexeme_counts[rows], target.counts[rows]) + 1
        is_lemma = target.morphology.is_lemma[rows]
        letters = np.strings.str_len(shortlist.romanized) + 1
        return {
            "word_unseen": queries.rows[:, None] < 0,
            "word_length": np.log(queries.letters),
            "word_count": np.log(count),
            "word_share": own / count,
            "word_lemma": queries.is_lemma,
            "word_usage": share,
            "usage": (usage := np.log(counts / target.counts.sum())),
            "usage_gap": np.abs(usage - share),
            "share": target.counts[rows] / counts,
            "lemma": is_lemma,
            "lemma_agreement": (2 * is_lemma - 1) * (2 * queries.is_lemma - 1),
            "length": np.log(letters),
            "length_gap": np.abs(np.log(letters / queries.letters)),
        }


class EverydayFeatures(FeatureGroup):
    """Whether a candidate is an everyday word, as a gloss is, whatever the corpus is about."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, rows = shortlist.queries, shortlist.rows
        source, target = shortlist.model.source, shortlist.model.target
        usage = np.log(target.everyday_lexemes[rows] / EVERYDAY)
        own = np.log((queries.forms @ source.everyday + RAREST) / EVERYDAY)[:, None]
        return {
            "usage": usage,
            "margin": shortlist.margin(usage - usage.min()),
            "form_share": np.log(target.everyday[rows] / target.everyday_lexemes[rows]),
            "beside_corpus": np.log(
                target.everyday[rows] * target.counts.sum() / target.counts[rows]
            ),
            "gap": np.abs(usage - own),
            "listed": target.morphology.is_listed[rows] | ~target.morphology.is_listed[:1000].any(),
            "is_lemma": shortlist.lemmas == rows,
        }


class NeighborFeatures(FeatureGroup):
    """What the seeds that are used most like the word are translated as."""

    seeds: PositiveInt = 3000  # the first of those that people gave
    count: PositiveInt = 8

    def fit(self, model: BilingualModel) -> Learnt:
        seeds = model.seeds
        is_compared = (seeds.rows >= 0) & (seeds.targets < len(model.similarity.targets))
        chosen = np.flatnonzero(is_compared & ~seeds.is_induced)[: self.seeds]
        rows = seeds.rows[chosen]
        vectors = model.source.pooled_vectors(model.source.forms_of_rows(rows))
        return {"rows": rows, "vectors": vectors, "targets": seeds.targets[chosen]}

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        model, queries = shortlist.model, shortlist.queries
        cosines = model.source.pooled_vectors(queries.forms) @ learnt["vectors"].T
        cosines[queries.rows[:, None] == learnt["rows"]] = 0
        cosines, places = highest(cosines, min(self.count, cosines.shape[1]))
        weights, targets = cosines.clip(0)[..., None] ** 2, learnt["targets"][places]
        near = (np.asarray(model.similarity.targets)[targets] @ shortlist.vectors.mT).clip(0) ** 2
        near = near * weights * shortlist.is_compared[:, None]
        same = model.target.morphology.lemmas[targets][..., None] == shortlist.lemmas[:, None]
        return {
            "same": (same * weights).max(axis=1),
            "nearest": near.max(axis=1),
            "mean": near.mean(axis=1),
            "mean_margin": shortlist.margin(near.mean(axis=1)),
        }


class LinkFeatures(FeatureGroup):
    """How often aligned lines link the two words, and their lexemes, in each direction."""

    smoothing: PositiveFloat = 1  # occurrences with no link

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        model, queries, rows = shortlist.model, shortlist.queries, shortlist.rows
        if not model.links:
            return {}
        own, occurrences, pooled, pooled_occurrences = queries.linked
        lines = np.arange(len(rows)).repeat(rows.shape[1])
        is_there = shortlist.present[:, : rows.shape[1]]
        links, together = (
            counts[lines, columns.ravel()].reshape(rows.shape) * is_there
            for counts, columns in ((own, rows), (pooled, shortlist.lemmas))
        )
        forward = together / (pooled_occurrences + self.smoothing)
        backward = together / (model.linked_lexemes[shortlist.lemmas] + self.smoothing)
        measures = {
            "own_forward": np.sqrt(links / (occurrences + self.smoothing)),
            "own_backward": np.sqrt(links / (model.links.target_counts[rows] + self.smoothing)),
            "forward": np.sqrt(forward),
            "backward": np.sqrt(backward.clip(max=1)),
            "both": (forward * backward.clip(max=1)) ** 0.25,
            "count": np.log1p(together),
            "near": (shortlist.vectors @ queries.linked_meanings[..., None])[..., 0]
            * shortlist.is_compared,
        }
        return {
            **measures,
            **{f"{name}_margin": shortlist.margin(each) for name, each in measures.items()},
            "best": measures["both"].max(axis=1, keepdims=True),
            "word_count": np.log1p(pooled_occurrences),
            "any": pooled_occurrences > 0,
        }


class SeedFeatures(FeatureGroup):
    """What the word's other forms are translated as, and how many words claim each candidate."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        model, (targets, weights) = shortlist.model, shortlist.queries.known_forms
        is_compared = (targets >= 0) & (targets < len(model.similarity.targets))
        vectors = model.similarity.targets[targets * is_compared] * is_compared[..., None]
        lemmas = model.target.morphology.lemmas[targets]
        relations = {  # of each form's translation to each candidate: (n, forms, k)
            "same": targets[..., None] == shortlist.rows[:, None],
            "lexeme": lemmas[..., None] == shortlist.lemmas[:, None],
            "near": (vectors @ shortlist.vectors.mT) * shortlist.is_compared[:, None],
        }
        fertility = model.seeds.fertility(shortlist.queries.normalized, shortlist.rows)
        return {
            "fertility": np.log1p(fertility),
            "best": weights.max(axis=1, keepdims=True),
            **{name: (weights[..., None] * holds).max(axis=1) for name, holds in relations.items()},
            "votes": np.sqrt(weights[:, None] @ relations["lexeme"])[:, 0],
        }


class SpellingFeatures(FeatureGroup):
    """How likely a candidate is as a transliteration, and how alike the two words are spelt."""

    # Below these floors a candidate is simply no transliteration, and how far below is noise.
    least_log_probability: float = -25
    least_per_letter: float = -4
    least_log_odds: float = -8
    vowels: str = "aeiouyh'"  # the letters on which romanisations most often disagree

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, romanized = shortlist.queries, shortlist.romanized
        spellings = shortlist.model.target.spellings
        scores = spelling.score(spellings, queries.readings, romanized)
        nothing = self.least_log_probability, self.least_log_odds, 0
        scores[queries.is_function_word[:, 0]] = nothing
        log_probability, log_odds, stem_odds = np.moveaxis(scores, 2, 0)
        may_match = ~queries.is_function_word

        transliterated = romanized_array(queries.transliterations)
        plain = romanized_array([*map(romanize, queries.normalized)])
        compared = {
            "log_probability": log_probability.clip(self.least_log_probability),
            "odds": log_odds.clip(self.least_log_odds),
            "stem_odds": stem_odds,
            "edits": shortlist.spelt_alike,
        }
        places = np.broadcast_to(np.arange(romanized.shape[1]), romanized.shape)
        return {
            **compared,
            **{f"{name}_margin": shortlist.margin(values) for name, values in compared.items()},
            "per_letter": (log_probability / queries.letters).clip(self.least_per_letter),
            "stem_odds_per_letter": stem_odds / (np.strings.str_len(romanized) + 1),
            "romanized_edits": similarities(plain, romanized) * may_match,
            "consonant_edits": similarities(transliterated, romanized, self.vowels) * may_match,
            "outside_vocabulary": places >= shortlist.rows.shape[1],
            "copied": shortlist.is_copy,
        }


class EndingFeatures(FeatureGroup):
    """So that a plural gets a plural, and an adjective an adjective, by the known pairs.

    `last_n` is log P(candidate's ending | word's ending) / P(candidate's ending).
    """

    target_sizes: tuple[PositiveInt, ...] = (1, 3)  # letters, as in -s and -ing
    longest_source_ending: PositiveInt = 4  # longer ones are too rare to count
    classes: PositiveInt = 200  # the commonest target endings; all others make one more class
    smoothing: PositiveFloat = 12  # pairs lent by the source ending of one letter less

    def fit(self, model: BilingualModel) -> Learnt:
        pairs, row_of = model.seeds, dict[str, int]()  # row 0 is for unseen endings
        rows = [
            [row_of.setdefault(ending, len(row_of) + 1) for ending in self._endings(word)]
            for word in pairs.words
        ]
        learnt: dict[str, Any] = {"row_of": row_of}
        for size in self.target_sizes:
            endings = [word[-size:] for word in model.target.vocabulary.normalized]
            common = Counter(endings[row] for row in pairs.targets).most_common(self.classes)
            number = {ending: n for n, (ending, _) in enumerate(common, 1)}
            class_of = np.array([number.get(ending, 0) for ending in endings], dtype=np.int32)
            counts = np.zeros((len(row_of) + 1, len(number) + 1), dtype=np.float32)
            np.add.at(counts, (np.array(rows), class_of[pairs.targets, None]), 1)
            totals = counts.sum(axis=0) + self.longest_source_ending  # one more pair in each class
            learnt[f"class_of_{size}"], learnt[f"counts_{size}"] = class_of, counts
            learnt[f"prior_{size}"] = totals / totals.sum()
        return learnt

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        words, row_of = shortlist.queries.normalized, learnt["row_of"]
        rows = np.array([[row_of.get(end, 0) for end in self._endings(word)] for word in words])
        features = {}
        for size in self.target_sizes:
            probabilities = prior = learnt[f"prior_{size}"]
            for counts in learnt[f"counts_{size}"][rows.T]:
                total = counts.sum(axis=1, keepdims=True) + self.smoothing
                probabilities = (counts + self.smoothing * probabilities) / total
            classes = learnt[f"class_of_{size}"][shortlist.rows]
            features[f"last_{size}"] = np.log(np.take_along_axis(probabilities / prior, classes, 1))
        return features

    def _endings(self, word: str) -> list[str]:
        padded = word.rjust(self.longest_source_ending)
        return [padded[-size:] for size in range(1, self.longest_source_ending + 1)]


class SyntaxFeatures(FeatureGroup):
    """Whether a candidate is of the word's part of speech, which pooling over forms has blurred.

    A ridge regression on the known pairs predicts the translation's frames, such as `the _` and
    `_ of`, from the word's own frames and its first and last letters.
    """

    affixes: PositiveInt = 600  # the commonest among the known words
    affix_weight: PositiveFloat = 0.5  # of each, beside frames of unit length
    ridge: PositiveFloat = 10

    def fit(self, model: BilingualModel) -> Learnt:
        pairs = model.seeds
        common = Counter(chain.from_iterable(map(_affixes, pairs.words))).most_common(self.affixes)
        columns = {affix: column for column, (affix, _) in enumerate(common)}
        frames = model.target.frames[pairs.targets].toarray()
        is_seen = frames.any(axis=1)
        inputs = self._inputs(pairs.words, pairs.rows, model, columns)[is_seen]
        mean = frames.sum(axis=0) / max(is_seen.sum(), 1)
        penalty = self.ridge * np.eye(inputs.shape[1], dtype=np.float32)
        weights = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ (frames[is_seen] - mean))
        return {"columns": columns, "mean": mean.astype(np.float32), "weights": weights}

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, rows, mean = shortlist.queries, shortlist.rows, learnt["mean"]
        inputs = self._inputs(queries.normalized, queries.rows, shortlist.model, learnt["columns"])
        expected = (inputs @ learnt["weights"]).astype(np.float32)
        frames = shortlist.model.target.frames[rows.ravel()]
        is_seen = np.diff(frames.indptr).reshape(rows.shape) > 0
        centered = frames.toarray().reshape(*rows.shape, -1) - mean
        products = (centered @ expected[..., None])[..., 0] * is_seen
        lengths = np.sqrt(np.vecdot(centered, centered) * np.vecdot(expected, expected)[:, None])
        cosines = products / lengths.clip(1e-9)
        return {"product": products, "cosine": cosines, "margin": shortlist.margin(cosines)}

    def _inputs(
        self, words: Sequence[str], rows: np.ndarray, model: BilingualModel, columns: dict[str, int]
    ) -> np.ndarray:
        affixes = np.zeros((len(words), len(columns)), dtype=np.float32)
        for line, word in zip(affixes, words, strict=True):
            line[[columns[each] for each in _affixes(word) if each in columns]] = self.affix_weight
        frames = model.source.frames[rows].toarray() * (rows >= 0)[:, None]
        return np.hstack([affixes, frames, np.ones((len(words), 1), dtype=np.float32)])


def _affixes(word: str) -> list[str]:
    return [f"{word[:size]}-" for size in (1, 2, 3)] + [f"-{word[-size:]}" for size in (1, 2, 3, 4)]


class EncoderFeatures(FeatureGroup):
    """How near a candidate is by a pretrained encoder. None without `retrieval.encoder`."""

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        csls = shortlist.queries.encoder_csls
        if csls is None:
            return {}
        known = shortlist.rows < csls.shape[1]
        scores = np.take_along_axis(csls, shortlist.rows * known, axis=1)
        best = csls.max(axis=1, keepdims=True)
        ranks = np.where(known, -scores, np.inf).argsort(axis=1, kind="stable").argsort(axis=1)
        return {
            "known": known,
            "csls": scores * known,
            "margin": (scores - best) * known,
            "best": best,
            "rank": known / (1 + ranks),
        }


class NameFeatures(FeatureGroup):
    """Whether the word is a name, by capitals on both sides. A name keeps its spelling."""

    likeness: Share = 0.6  # a candidate that is so like the transliteration is spelt alike
    sharpness: PositiveFloat = 8  # of the softmax over the candidates' CSLS

    def compute(self, shortlist: Shortlist, learnt: Learnt) -> Features:
        queries, model = shortlist.queries, shortlist.model
        alike = shortlist.spelt_alike >= self.likeness
        capitals = model.target.cooccurrence.capitals[shortlist.rows]
        own = queries.capitals
        # A script may have no capitals, but a name is used like the target's names.
        shares = softmax(self.sharpness * shortlist.csls, axis=1) * shortlist.is_compared
        shares /= shares.sum(axis=1, keepdims=True).clip(1e-9)
        expected = (shares * capitals).sum(axis=1, keepdims=True)
        return {
            "alike": alike,
            "capitals": capitals,
            "word_capitals": own,
            "expected_capitals": expected,
            "capitals_gap": np.abs(capitals - own),
            "expected_gap": np.abs(capitals - expected),
            "capitals_if_alike": own * alike,
            "expected_if_alike": expected * alike,
        }
