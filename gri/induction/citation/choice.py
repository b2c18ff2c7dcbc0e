"""Each word's choice among its links and itself, by a conditional logit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from gri.data.embeddings import Embeddings
from gri.formats.verdicts import Pair
from gri.induction.citation.features import Choice, Evidence, Features
from gri.induction.citation.links import Links

Weights = Mapping[str, float]

# `python -m experiments.glossary.citation_weights` fits both tables. Ours are from Wiktionary's
# Arabic and half of its Ukrainian lemmas, each with seeds of any form and with lemmas for seeds.
FIRST: Weights = {
    "any": -2.89,
    "cosine": 1.25,
    "regular": 0.22,
    "seeds_agree": 4.24,
    "prefix": -4.97,
    "prefix_in_prefixing_language": 5.77,
    "shorter_prefix": 2.63,
    "shorter_suffix": -0.98,
    "no_suffix": 0.79,
    "commoner": 0.42,
    "commoner_suffix": 0.78,
    "larger_family": 0.91,
    "seed": 0.52,
    "affix_of_seeds": 1.03,
    "ending_of_seeds": 1.16,
    "plain_translations": 8.1,
}
SECOND: Weights = {
    "any": 0.07,
    "usual_change": 0.59,
    "chosen_by_relatives": 0.93,
    "own_ending": -0.92,
    "own_changes": -2.29,
    "other_changes": 0.93,
    "own_followers": -0.96,
    "other_followers": 0.39,
}
EAGERNESS = 1.5  # to follow a link: a stray form wastes an entry, and a wrong one is only listed
SEED_FORMS = 2.0  # the strength of the links by which a seed that the corpus lacks claims a family


@dataclass(frozen=True)
class Citations:
    forms: Sequence[str]  # for each row of the vocabulary
    lemma_like: np.ndarray  # from 0 to 1: low for an irregular form that has found no lemma
    of_absent_seeds: frozenset[str] = frozenset()  # citation forms, whose family has such a seed


def learn_citations(source: Embeddings, target: Embeddings, seeds: Sequence[Pair]) -> Citations:
    evidence, words = Evidence.of(source, target, seeds), source.vocabulary
    links = evidence.links
    first = choose(evidence.first_features(), FIRST, links, len(words))
    second = choose(evidence.second_features(first), SECOND, links, len(words))
    heads = heads_of(second, links)
    absent = {words.normalizer(word) for word, _ in seeds if words.find(word) is None}
    return Citations(
        [words[head] for head in heads.tolist()],
        second.of_self
        * np.sqrt(evidence.lemmas_by_ending(second)),  # in full, it drops real lemmas
        frozenset(words[head] for head in _claimed(sorted(absent), heads, evidence)),
    )


def choose(features: Features, weights: Weights, links: Links, words: int) -> Choice:
    """A softmax over each word's links, and over the word itself, whose score is 0."""
    odds = np.exp(sum(weight * features[name] for name, weight in weights.items()))
    totals = 1 + np.bincount(links.words, odds, words)
    return Choice(odds / totals[links.words], 1 / totals)


def heads_of(choice: Choice, links: Links) -> np.ndarray:
    """The row at which each word's choices end. A step must lead to a likelier lemma."""
    is_better = EAGERNESS * choice.of_links > choice.of_self[links.words]
    steps = np.flatnonzero(is_better & (links.change(choice.of_self) > 0))
    steps = steps[np.argsort(-choice.of_links[steps], kind="stable")]
    moving, best = np.unique(links.words[steps], return_index=True)
    heads = np.arange(len(choice.of_self))
    heads[moving] = links.others[steps[best]]
    while (heads[heads] != heads).any():
        heads = heads[heads]
    return heads


def _claimed(absent: Sequence[str], heads: np.ndarray, evidence: Evidence) -> Iterable[int]:
    """A dictionary may cite a form that text never shows, such as a Swahili verb's bare stem."""
    if not absent:
        return []
    language = evidence.language
    seeds, forms, strengths = language.morphology.alternants(absent, language.stems)
    claims = coo_array((strengths, (seeds, heads[forms])), (len(absent), len(heads))).tocsr()
    return claims.argmax(axis=1)[claims.max(axis=1).toarray() >= SEED_FORMS].tolist()
