"""P@k, MRR and coverage. A word is right if a candidate is any of its gold translations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gri.core.probability import calibration_error
from gri.data.dictionary import Dictionary
from gri.data.vocabulary import Vocabulary
from gri.induction.retrieval import CosineTranslator, CslsTranslator, Translator
from gri.lexicon.lexicon import Candidates

DEPTH = 10  # candidates that are scored; a translation further down counts as not found
RECALL_DEPTH = 100  # candidates among which `recall` looks: more than a shortlist holds
SURE = 0.8  # a score that a user would take on trust


@dataclass(frozen=True)
class Outcome:
    """What became of one source word of a dictionary."""

    word: str
    gold: list[str]
    candidates: Candidates
    covered: bool  # the word has a vector of its own, and so has a gold translation
    rank: int | None  # of the first right candidate, from 1
    covered_phrase: bool = False  # it is a phrase, or has only phrases for answers, of known words

    @property
    def is_scored(self) -> bool:
        return self.covered or self.covered_phrase

    def cut(self, depth: int) -> Self:
        rank = self.rank if self.rank and self.rank <= depth else None
        return replace(self, candidates=self.candidates[:depth], rank=rank)


def compare_with_gold(
    translations: dict[str, list[str]],
    ranked: Sequence[Candidates],
    source: Vocabulary,
    target: Vocabulary,
    depth: int = DEPTH,
) -> list[Outcome]:
    """Compare each word's candidates with its gold translations."""
    outcomes = []
    for (word, gold), candidates in zip(translations.items(), ranked, strict=True):
        rows = [row for row in map(target.find, gold) if row is not None]
        listed = {target[row] for row in rows}
        # A candidate from outside the vocabulary, such as a copied name, can be right too.
        unlisted = {_as_matched(answer, target) for answer in gold if target.find(answer) is None}
        ranks = (
            rank
            for rank, (guess, _) in enumerate(candidates[:depth], 1)
            if guess in listed or (unlisted and _as_matched(guess, target) in unlisted)
        )
        covered = bool(rows) and source.find(word) is not None
        as_phrase = not covered and _is_covered_phrase(word, gold, source, target)
        outcomes.append(Outcome(word, gold, candidates, covered, next(ranks, None), as_phrase))
    return outcomes


def _as_matched(text: str, vocabulary: Vocabulary) -> str:
    return " ".join(vocabulary.normalizer(text).split())


def _is_covered_phrase(word: str, gold: list[str], source: Vocabulary, target: Vocabulary) -> bool:
    if not source.is_phrase(word) and not all(map(target.is_phrase, gold)):
        return False
    return source.has_words(word) and any(map(target.has_words, gold))


def outcomes_of(
    translator: Translator, dictionary: Dictionary, depth: int = DEPTH
) -> list[Outcome]:
    source, target = translator.space.source.vocabulary, translator.space.target.vocabulary
    translations = dictionary.translations(source)
    return compare_with_gold(
        translations, translator.rank(list(translations), depth), source, target, depth
    )


def summarize(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Fractions of the covered words and phrases; `p1_all` is of all."""
    ranks = [outcome.rank for outcome in outcomes if outcome.is_scored]
    found, scored = [rank for rank in ranks if rank], max(len(ranks), 1)
    return {
        **{f"p{k}": sum(rank <= k for rank in found) / scored for k in (1, 5, 10)},
        "mrr": sum(1 / rank for rank in found) / scored,
        "p1_all": sum(outcome.rank == 1 for outcome in outcomes) / len(outcomes),
        "covered": len(ranks),
        "total": len(outcomes),
    }


def calibration(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """How far the first candidates' probabilities can be believed. No answer is a miss at 0."""
    stated = np.array([each.candidates[0][1] if each.candidates else 0 for each in outcomes])
    is_right = np.array([each.rank == 1 for each in outcomes])
    return {
        "calibration_error": calibration_error(stated, is_right),
        "sure": int((stated >= SURE).sum()),
        "sure_right": int(is_right[stated >= SURE].sum()),
    }


def score(translator: Translator, dictionary: Dictionary) -> tuple[dict[str, float], list[Outcome]]:
    """The scores of the translations as delivered, with P@1 of plain search in the same space."""
    deep = outcomes_of(translator, dictionary, RECALL_DEPTH)
    scores, outcomes = with_recall(deep, translator.calibrated)
    for kind in (CosineTranslator, CslsTranslator):
        is_same = type(translator) is kind
        plain = outcomes if is_same else outcomes_of(kind(translator.space), dictionary, 1)
        scores[f"p1_{kind.kind}"] = summarize(plain)["p1"]
    return scores, outcomes


def with_recall(
    deep: Sequence[Outcome], calibrated: bool
) -> tuple[dict[str, float], list[Outcome]]:
    """From outcomes with all their candidates: the scores, and the outcomes as far as `DEPTH`."""
    outcomes = [each.cut(DEPTH) for each in deep]
    found = [each.rank is not None for each in deep if each.is_scored]
    scores = summarize(outcomes) | {"recall": sum(found) / max(len(found), 1)}
    return scores | (calibration(outcomes) if calibrated else {}), outcomes
