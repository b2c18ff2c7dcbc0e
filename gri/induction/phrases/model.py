"""Translating phrases: a conditional logit chooses among the candidates, or says that none fits."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gri.core.arrays import as_numpy
from gri.core.probability import fit_logit, logit_shares
from gri.geometry.neighbors import highest
from gri.induction.knowledge.queries import Queries
from gri.induction.phrases.candidates import PartTranslator, PhraseComposer, word_by_word
from gri.induction.phrases.features import phrase_features
from gri.induction.ranker import MOST
from gri.lexicon.lexicon import Candidates

# Most dictionaries have no phrases to fit them on, so `experiments/glossary/phrases.py` has.
WEIGHTS = Path(__file__).with_name("weights.json")
LONGEST_PHRASE = 12  # words; anything longer is a sentence
NEAREST = 20  # single words are candidates by their meaning alone
ORDER_EXAMPLES = 400  # of the commonest pairs of words show whether translation swaps them
SEED_EXAMPLES = 500  # of the lexicon's phrases at most, evenly spread, adjust the weights
PRECISION = 5  # of the shipped weights as a prior: some dozens of phrases move them


class PhraseExample(NamedTuple):
    features: Mapping[str, np.ndarray]  # each has a value for each candidate
    is_right: np.ndarray


@dataclass(frozen=True)
class PhraseModel:
    weights: dict[str, float]
    same_order: float = 1  # the log odds that two words' translations keep their order

    @classmethod
    def shipped(cls) -> Self:
        return cls(json.loads(WEIGHTS.read_bytes())["weights"])

    @classmethod
    def fit(cls, words: PartTranslator) -> Self:
        model = replace(cls.shipped(), same_order=_same_order(words))
        phrases = [*filter(words.model.source.vocabulary.is_phrase, words.lexicon.words)]
        chosen = phrases[:: len(phrases) // SEED_EXAMPLES + 1]
        answers = {each: found for each in chosen if (found := words.lexicon.translations(each))}
        return model.adapted(model.examples(answers, words), PRECISION)

    def adapted(self, examples: Sequence[PhraseExample], precision: float) -> Self:
        if not examples:
            return self
        table = np.vstack([self._table(each.features) for each in examples])
        choices = np.arange(len(examples)).repeat([len(each.is_right) for each in examples])
        is_right = np.concatenate([each.is_right for each in examples])
        found = fit_logit(table, choices, is_right, np.array([*self.weights.values()]), precision)
        return replace(self, weights=dict(zip(self.weights, found.tolist(), strict=True)))

    def translate(self, phrases: Sequence[str], k: int, words: PartTranslator) -> list[Candidates]:
        """None for a phrase with a word that cannot be translated."""
        ranked = []
        for texts, features in self._candidates(phrases, words):
            merged = dict.fromkeys(texts, 0.0)  # without spaces, two candidates may read the same
            for text, share in zip(
                texts, self.probabilities(features) if texts else (), strict=True
            ):
                merged[text] = min(merged[text] + float(share), MOST)
            ranked.append(sorted(merged.items(), key=lambda each: -each[1])[:k])
        return ranked

    def probabilities(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        scores = self._table(features) @ [*self.weights.values()]
        return logit_shares(scores, np.zeros(len(scores), dtype=int), 1)

    def examples(
        self, answers: Mapping[str, Sequence[str]], words: PartTranslator
    ) -> list[PhraseExample]:
        """The candidates of each phrase that has any, and which of them are right."""
        normalize = words.model.target.vocabulary.normalizer.each
        found = zip(self._candidates([*answers], words), answers.values(), strict=True)
        return [
            PhraseExample(features, np.isin(normalize(texts), normalize(right)))
            for (texts, features), right in found
            if texts
        ]

    def _table(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.column_stack([features[name] for name in self.weights])

    def _candidates(
        self, phrases: Sequence[str], words: PartTranslator
    ) -> Iterator[tuple[list[str], dict[str, np.ndarray]]]:
        source, target = words.model.source, words.model.target
        composer = PhraseComposer(target.phrases)
        cut = [
            each if len(each) <= LONGEST_PHRASE else []
            for each in map(source.phrases.words_of, phrases)
        ]
        for own, parts in zip(cut, words.parts(cut), strict=True):
            if not parts:
                yield [], {}
                continue
            nearness = _nearness(Queries(own, words.model))
            nearest = highest(nearness[None], min(NEAREST, len(nearness)))[1].T.tolist()
            sequences = [word_by_word(parts), word_by_word(parts[::-1]), *composer.attested(parts)]
            found = {each: each for each in [*sequences, *map(target.phrases.words_at, nearest)]}
            found |= {(word,): pieces for word, pieces in composer.compounds(parts)}
            features = phrase_features(found, parts, nearness, composer, target, self.same_order)
            yield [*map(target.phrases.text, found)], features


def _nearness(words: Queries) -> np.ndarray:
    """Of each frequent target word to the words together, each by its content, less its hubness."""
    content = words.model.source.phrases.content[words.rows]
    scores = as_numpy(words.similarities.scores)
    return content @ scores / content.sum() - words.model.similarity.penalty / 2


def _same_order(words: PartTranslator) -> float:
    """From which order of its words' translations the target corpus has more often."""
    source, target = words.model.source.phrases, words.model.target
    rows, _ = source.terms()
    pairs = rows[(rows >= 0).sum(axis=1) == 2][:ORDER_EXAMPLES, -2:]
    ranked = words.rank(source.words_at(pairs.ravel().tolist()), 1)
    rows = target.vocabulary.rows(best[0][0] if best else "" for best in ranked).reshape(-1, 2)
    sequences = target.collocations.sequences
    same, swapped = (sequences.count(sequences.find(each)) for each in (rows, rows[:, ::-1]))
    return float(np.log((2 + (same > swapped).sum()) / (1 + (swapped > same).sum())))
