"""For each link, the signs that the other word is the lemma. None names a language's affixes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array, diags_array

from gri.data.embeddings import Embeddings
from gri.formats.verdicts import Pair
from gri.induction.citation.links import Links, group_means, group_sums
from gri.induction.meaning.language import Language
from gri.induction.meaning.settings import MeaningSettings
from gri.text.tokens import SHORTEST_STEM

Features = dict[str, np.ndarray]

ALIKE = 0.7  # of their letters are shared by two translations that are forms of one word
FEW_SEEDS = 3  # a change or an ending with this many counts half
FEW_WORDS = 20  # the same for `Evidence.say`: about two words of middling frequency
FEW_LINKS = 2  # the same for the weights of links
SURE_COUNT = 300  # more occurrences make a word's vector no surer
ENDING = 3  # letters, by which words of one shape are grouped; the fewer seeds use one less
USUAL_LEMMAS = 0.3  # the share of lemmas among words of a shape that is too rare to tell
NEGLIGIBLE = 0.02  # a probability; it also keeps each logarithm finite
RAREST_CHANGE = 0.0025  # its like for a change, since a word has many to choose from
INFLECTED_COSINE = 0.3  # a target word this near to a shorter alternant is a form of it


@dataclass(frozen=True)
class Choice:
    """A word's probabilities sum to 1."""

    of_links: np.ndarray  # that the other word is its lemma
    of_self: np.ndarray  # (words,): that it is a lemma


@dataclass(frozen=True)
class Evidence:
    words: Sequence[str]  # normalised
    language: Language
    links: Links
    seeds: Mapping[int, Sequence[str]]  # the translations of each row that has some
    inflected: Mapping[int, float]  # from 0 to 1: how surely all of these are inflected

    @classmethod
    def of(cls, source: Embeddings, target: Embeddings, pairs: Iterable[Pair]) -> Self:
        seeds: dict[int, list[str]] = {}
        inflected: dict[int, float] = {}
        is_inflected = _inflected(target)
        for word, translation in pairs:
            if (row := source.vocabulary.find(word)) is not None:
                seeds.setdefault(row, []).append(translation)
                if (to := target.vocabulary.find(translation)) is not None:
                    inflected[row] = min(inflected.get(row, 1), is_inflected[to])
        language = Language.of(source, MeaningSettings())
        links = Links.of(language, source.vocabulary)
        return cls(source.vocabulary.normalized, language, links, seeds, inflected)

    def first_features(self) -> Features:
        """From the two words, the seeds, and the other pairs that the same change parts."""
        links, is_seed = self.links, self._by_row(dict.fromkeys(self.seeds, 1))
        at_start, at_end = self._shared < SHORTEST_STEM, self._shared >= SHORTEST_STEM
        shorter = np.sign(-links.change(self.language.lengths))
        commoner = links.change(np.log(self._counts))
        prefixing = links.weights @ at_start / max(links.weights.sum(), 1)
        family = np.bincount(links.words, links.weights, len(self.words))
        return {
            "any": np.ones(len(links.words)),
            "cosine": links.cosines,
            "regular": np.log(links.strengths),
            "seeds_agree": self._agreement(is_seed),
            "prefix": at_start,
            "prefix_in_prefixing_language": at_start * prefixing,
            "shorter_prefix": at_start * shorter,
            "shorter_suffix": at_end * shorter,
            "no_suffix": shorter * (self._shared == self._shorter_length),
            "commoner": commoner,
            "commoner_suffix": at_end
            * group_means(links.kinds, commoner, links.weights, FEW_LINKS),
            "larger_family": links.change(np.log1p(family)),
            "seed": links.change(is_seed),
            **self._shape_of_seeds(is_seed, at_end),
        }

    def second_features(self, first: Choice) -> Features:
        """From what all words chose at first."""
        links, count = self.links, len(self.words)
        closeness = links.weights * links.cosines
        totals = np.bincount(links.words, closeness, count) + NEGLIGIBLE
        # A paradigm shows in the changes that a word allows: those of lemmas, or of other forms.
        of_kind = group_means(
            links.kinds, first.of_self[links.words], closeness * self.say[links.words], FEW_LINKS
        )
        by_changes = _log(np.bincount(links.words, closeness * of_kind, count) / totals)
        followers = np.log1p(np.bincount(links.others, first.of_links, count))
        usual = group_means(links.kinds, first.of_links, self.say[links.words], FEW_WORDS)
        return {
            "any": np.ones(len(links.words)),
            "usual_change": np.log(usual + RAREST_CHANGE),
            "chosen_by_relatives": _log(self._votes(first, closeness) / totals[links.words]),
            "own_ending": np.log(self.lemmas_by_ending(first))[links.words],
            "own_changes": by_changes[links.words],
            "other_changes": by_changes[links.others],
            "own_followers": followers[links.words],
            "other_followers": followers[links.others],
        }

    def lemmas_by_ending(self, choice: Choice) -> np.ndarray:
        """(words,): the share of lemmas among the words that end alike, and have a choice."""
        weights = self.say * np.isin(np.arange(len(self.words)), self.links.words)
        return group_means(self._endings(ENDING), choice.of_self, weights, FEW_WORDS, USUAL_LEMMAS)

    @cached_property
    def say(self) -> np.ndarray:
        """A vector's noise falls with the root of its word's count."""
        return np.sqrt(self._counts.clip(max=SURE_COUNT))

    def _agreement(self, is_seed: np.ndarray) -> np.ndarray:
        """Whether two seeds that this change parts translate alike, from -0.5 to 0.5."""
        links = self.links
        both = is_seed[links.words] * is_seed[links.others]
        alike = np.zeros(len(both))
        for at in np.flatnonzero(both).tolist():
            alike[at] = translate_alike(self.seeds[links.words[at]], self.seeds[links.others[at]])
        return group_means(links.kinds, alike - 0.5, both, FEW_SEEDS)

    def _shape_of_seeds(self, is_seed: np.ndarray, at_end: np.ndarray) -> Features:
        """A dictionary favours citation forms, and inflects the translations of any others."""
        links, endings = self.links, self._endings(ENDING - 1)
        octaves = np.log2(self._counts).astype(np.int64)
        expected = group_means(octaves, is_seed, np.ones(len(is_seed)), doubt=0)
        is_judged = self._by_row(dict.fromkeys(self.inflected, 1))
        plain = sum(self.inflected.values()) / max(len(self.inflected), 1) - self._by_row(
            self.inflected
        )

        def excess(
            groups: np.ndarray, rows: np.ndarray | slice, weights: np.ndarray | int
        ) -> np.ndarray:
            found, chance = (
                group_sums(groups, weights * each[rows]) for each in (is_seed, expected)
            )
            return np.log((found + FEW_SEEDS) / (chance + FEW_SEEDS))

        def plainness(rows: np.ndarray) -> np.ndarray:
            return group_means(links.kinds, plain[rows], links.weights * is_judged[rows], FEW_SEEDS)

        ours, theirs = (
            excess(links.kinds, rows, links.weights) for rows in (links.words, links.others)
        )
        return {
            "affix_of_seeds": theirs - ours,
            "ending_of_seeds": at_end * links.change(excess(endings, slice(None), 1)),
            "plain_translations": plainness(links.others) - plainness(links.words),
        }

    def _votes(self, choice: Choice, closeness: np.ndarray) -> np.ndarray:
        """For each link, how much of the word's relatives chose the other."""
        links, shape = self.links, (len(self.words),) * 2
        if not len(links.words):
            return np.zeros(0)
        kept = choice.of_links > NEGLIGIBLE
        chosen = csr_array((choice.of_links[kept], (links.words[kept], links.others[kept])), shape)
        relatives = csr_array((closeness, (links.words, links.others)), shape)
        return (relatives @ (chosen + diags_array(choice.of_self)))[links.words, links.others]

    @cached_property
    def _counts(self) -> np.ndarray:
        return self.language.counts.clip(1)

    @cached_property
    def _shared(self) -> np.ndarray:
        """The letters with which both words of a link begin."""
        words = np.array(self.words, dtype=object)
        return cpdist(words[self.links.words], words[self.links.others], scorer=Prefix.similarity)

    @property
    def _shorter_length(self) -> np.ndarray:
        lengths = self.language.lengths
        return np.minimum(lengths[self.links.words], lengths[self.links.others])

    def _endings(self, letters: int) -> np.ndarray:
        return np.unique([word[-letters:] for word in self.words], return_inverse=True)[1]

    def _by_row(self, values: Mapping[int, float]) -> np.ndarray:
        array = np.zeros(len(self.words))
        array[list(values)] = list(values.values())
        return array


def translate_alike(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether two words' translations seem to hold forms of one word.

    >>> translate_alike(["work", "job"], ["working"]), translate_alike(["work"], ["robot"])
    (True, False)
    """
    return any(Indel.normalized_similarity(*pair) >= ALIKE for pair in product(some, others))


def _inflected(side: Embeddings) -> np.ndarray:
    """For each word, the strength of the most regular change that leads to a shorter form."""
    language = Language.of(side, MeaningSettings())
    links, strongest = Links.of(language, side.vocabulary), np.zeros(len(side.vocabulary))
    is_form = (links.change(language.lengths) < 0) & (links.cosines > INFLECTED_COSINE)
    np.maximum.at(strongest, links.words, links.strengths * is_form)
    return strongest


def _log(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + NEGLIGIBLE)
