"""An unsupervised lemmatiser: each word chooses its lemma among its alternants, or is one itself.

The choice is a conditional logit, made twice. The first round reads the two words, and what their
alternation does elsewhere. The second also reads what all other words chose in the first. No
feature names a language's affixes, so one set of weights serves every language.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz.distance import Indel
from scipy.sparse import csr_array, diags_array

from gri.core.probability import logit_shares
from gri.core.threads import in_threads, spans
from gri.language.alternations import Alternants, Alternations

WEIGHTS = Path(__file__).with_name("lemmatizer.json")  # by `experiments/glossary/lemmatizer.py`
LEAST_COSINE = 0.15  # below it, a word that looks like a form is another word
ALIKE = 0.7  # of their letters are shared by two translations that are forms of one word
SURE_COUNT = 300  # more occurrences make a word's vector no surer
ENDING = 3  # letters, by which words of one shape are grouped; the fewer seeds use one less
USUAL_LEMMAS = 0.3  # the share of lemmas among words of a shape that is too rare to tell
NEGLIGIBLE = 0.02  # a probability; it also keeps each logarithm finite
RAREST_ALTERNATION = 0.0025  # its like for an alternation, since a word has many to choose from
PRIOR_SEEDS, PRIOR_WORDS, PRIOR_EDGES = 3, 20, 2  # pseudo-counts of a mean over each
BLOCK = 4096  # edges whose vectors are held at once

EdgeFeatures = dict[str, np.ndarray]  # features, with a value for each edge


class Listed(NamedTuple):
    """What a dictionary says of a word."""

    translations: Sequence[str]
    is_plain: float | None  # that a translation is a lemma, if the other language has any of them


@dataclass(frozen=True)
class Lemmatizer:
    """An edge leads from a word to an alternant that is used like it, and may be its lemma."""

    words: Sequence[str]  # normalised
    counts: np.ndarray
    alternations: Alternations
    edges: Alternants
    cosines: np.ndarray  # of each edge's two words
    seeds: Mapping[int, Listed]  # by row

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        counts: np.ndarray,
        vectors: np.ndarray,
        alternations: Alternations,
        alternants: Alternants,
        seeds: Mapping[int, Listed],
    ) -> Self:
        def of_block(block: slice) -> np.ndarray:
            return np.vecdot(vectors[alternants.words[block]], vectors[alternants.others[block]])

        cosines = np.concatenate(in_threads(of_block, spans(len(alternants.words) + 1, BLOCK)))
        near = cosines > LEAST_COSINE
        edges = Alternants(*(column[near] for column in alternants))
        return cls(words, counts.clip(1), alternations, edges, cosines[near], seeds)

    def lexemes(self) -> csr_array:
        """(words, words): P(lexeme | form), where a lexeme goes by the row of its lemma."""
        weights = json.loads(WEIGHTS.read_bytes())
        first = self.choose(self.first_features(), weights["first"])
        second = self.choose(self.second_features(first), weights["second"])
        return self._matrix(second)

    def choose(self, features: EdgeFeatures, weights: Mapping[str, float]) -> np.ndarray:
        """The probability of each edge."""
        scores = np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
        return logit_shares(scores, self.edges.words, len(self.words))

    def first_features(self) -> EdgeFeatures:
        edges, weights = self.edges, self._weights
        prefixes, suffixes = np.array(self.alternations.prefixes), self.alternations.suffixes
        at_start = prefixes[edges.affixes] != prefixes[edges.other_affixes]
        has_suffix = np.array([*map(bool, suffixes)], dtype=bool)
        is_bare = ~at_start & ~(has_suffix[edges.affixes] & has_suffix[edges.other_affixes])
        shorter = np.sign(-self._change(np.array([*map(len, self.words)])))
        commoner = self._change(np.log(self.counts))
        prefixing = weights @ at_start / max(weights.sum(), 1)
        degrees = np.bincount(edges.words, weights, len(self.words))
        return {
            "bias": np.ones(len(edges.words)),
            "cosine": self.cosines,
            "regular": np.log(edges.strengths),
            "prefix": at_start,
            "prefix_in_prefixing_language": at_start * prefixing,
            "shorter_prefix": at_start * shorter,
            "shorter_suffix": ~at_start * shorter,
            "no_suffix": is_bare * shorter,
            "commoner": commoner,
            "commoner_suffix": ~at_start * group_means(self._kinds, commoner, weights, PRIOR_EDGES),
            "larger_paradigm": self._change(np.log1p(degrees)),
            **self._seed_features(at_start),
        }

    def second_features(self, first: np.ndarray) -> EdgeFeatures:
        edges, count, is_lemma = self.edges, len(self.words), self._left_over(first)
        closeness, sureness = self._weights * self.cosines, sureness_of(self.counts)[edges.words]
        totals = np.bincount(edges.words, closeness, count) + NEGLIGIBLE
        # A paradigm shows in the alternations that a word allows: a lemma's, or another form's.
        of_kind = group_means(self._kinds, is_lemma[edges.words], closeness * sureness, PRIOR_EDGES)
        by_alternations = _log(np.bincount(edges.words, closeness * of_kind, count) / totals)
        in_degrees = np.log1p(np.bincount(edges.others, first, count))
        usual = group_means(self._kinds, first, sureness, PRIOR_WORDS)
        has_choice = np.bincount(edges.words, minlength=count) > 0
        by_ending = lemmas_by_ending(self.words, is_lemma, sureness_of(self.counts) * has_choice)
        return {
            "bias": np.ones(len(edges.words)),
            "usual_alternation": np.log(usual + RAREST_ALTERNATION),
            "chosen_by_alternants": _log(self._votes(first, closeness) / totals[edges.words]),
            "own_ending": np.log(by_ending)[edges.words],
            "own_alternations": by_alternations[edges.words],
            "other_alternations": by_alternations[edges.others],
            "own_in_degree": in_degrees[edges.words],
            "other_in_degree": in_degrees[edges.others],
        }

    def _seed_features(self, at_start: np.ndarray) -> EdgeFeatures:
        """A dictionary favours lemmas, translates them by lemmas, and two forms of a word alike."""
        edges, is_seed = self.edges, np.zeros(len(self.words))
        is_seed[list(self.seeds)] = 1
        both = is_seed[edges.words] * is_seed[edges.others]
        alike = np.zeros(len(both))
        for at in np.flatnonzero(both).tolist():
            one, other = self.seeds[edges.words[at]], self.seeds[edges.others[at]]
            alike[at] = translate_alike(one.translations, other.translations)
        octaves = np.log2(self.counts).astype(np.int64)
        expected = group_means(octaves, is_seed, np.ones(len(is_seed)), 0)

        def excess(groups: np.ndarray, found: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
            seen, usual = (np.bincount(groups, each) + PRIOR_SEEDS for each in (found, by_chance))
            return np.log(seen / usual)[groups]

        ours, theirs = (
            excess(self._kinds, self._weights * is_seed[rows], self._weights * expected[rows])
            for rows in (edges.words, edges.others)
        )
        by_ending = excess(_endings(self.words, ENDING - 1), is_seed, expected)
        return {
            "seed": self._change(is_seed),
            "seeds_agree": group_means(self._kinds, alike - 0.5, both, PRIOR_SEEDS),
            "affix_of_seeds": theirs - ours,
            "ending_of_seeds": ~at_start * self._change(by_ending),
            "plain_translations": self._plainness(edges.others) - self._plainness(edges.words),
        }

    def _plainness(self, rows: np.ndarray) -> np.ndarray:
        """For each edge: how far its alternation's seeds, at this end, are translated by lemmas."""
        is_judged, excess = np.zeros((2, len(self.words)))
        plain = {
            row: each.is_plain for row, each in self.seeds.items() if each.is_plain is not None
        }
        is_judged[list(plain)] = 1
        excess[list(plain)] = np.array([*plain.values()]) - sum(plain.values()) / max(len(plain), 1)
        return group_means(self._kinds, excess[rows], self._weights * is_judged[rows], PRIOR_SEEDS)

    def _votes(self, choice: np.ndarray, closeness: np.ndarray) -> np.ndarray:
        """For each edge, how far the word's alternants chose the same lemma."""
        ends, shape = (self.edges.words, self.edges.others), (len(self.words),) * 2
        if not len(choice):
            return choice
        votes = csr_array((closeness, ends), shape) @ self._matrix(choice)
        return votes[ends]

    def _matrix(self, choice: np.ndarray) -> csr_array:
        kept, shape = choice > NEGLIGIBLE, (len(self.words),) * 2
        ends = self.edges.words[kept].astype(np.int32), self.edges.others[kept].astype(np.int32)
        matrix = csr_array((choice[kept], ends), shape) + diags_array(self._left_over(choice))
        return csr_array(matrix, dtype=np.float32)

    def _left_over(self, choice: np.ndarray) -> np.ndarray:
        """The probability that each word is a lemma."""
        return (1.0 - np.bincount(self.edges.words, choice, len(self.words))).clip(1e-6)

    def _change(self, values: np.ndarray) -> np.ndarray:
        return values[self.edges.others] - values[self.edges.words]

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.edges.strengths * self.cosines

    @cached_property
    def _kinds(self) -> np.ndarray:
        """A number for each edge's alternation, in its direction."""
        width = len(self.alternations.prefixes)
        return self.edges.affixes.astype(np.int64) * width + self.edges.other_affixes


def sureness_of(counts: np.ndarray) -> np.ndarray:
    """A vector's noise falls with the root of its word's count."""
    return np.sqrt(counts.clip(max=SURE_COUNT))


def lemmas_by_ending(words: Sequence[str], is_lemma: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each word, the weighted share of lemmas among the words that end like it."""
    return group_means(_endings(words, ENDING), is_lemma, weights, PRIOR_WORDS, USUAL_LEMMAS)


def translate_alike(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether two words' translations seem to hold forms of one word.

    >>> translate_alike(["work", "job"], ["working"]), translate_alike(["work"], ["robot"])
    (True, False)
    """
    return any(Indel.normalized_similarity(*pair) >= ALIKE for pair in product(some, others))


def group_means(
    groups: np.ndarray, values: np.ndarray, weights: np.ndarray, prior: float, usual: float = 0
) -> np.ndarray:
    """For each item, its group's weighted mean, drawn to the `usual` by a weight of `prior`.

    >>> group_means(np.array([0, 0, 1]), np.array([1, 4, 6]), np.array([2, 1, 1]), prior=1)
    array([1.5, 1.5, 3. ])
    """
    sums, totals = (np.bincount(groups, each)[groups] for each in (values * weights, weights))
    return (sums + prior * usual) / (totals + prior)


def _endings(words: Sequence[str], letters: int) -> np.ndarray:
    return np.unique([word[-letters:] for word in words], return_inverse=True)[1]


def _log(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + NEGLIGIBLE)
