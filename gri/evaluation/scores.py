"""P@k, MRR and coverage. A word is right if a candidate is any of its gold translations."""

from collections.abc import Sequence
from dataclasses import dataclass

from gri.core.moved import former_names
from gri.data.dictionary import Dictionary
from gri.data.vocabulary import Vocabulary
from gri.induction.retrieval import Candidates, CosineTranslator, CslsTranslator, Translator
from gri.induction.space import is_phrase

__getattr__ = former_names(__name__)

DEPTH = 10  # candidates that are scored; a translation further down counts as not found
BINS = 10  # of equal width, in which scores are held against the share right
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


def compare_with_gold(
    translations: dict[str, list[str]],
    ranked: Sequence[Candidates],
    source: Vocabulary,
    target: Vocabulary,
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
            for rank, (guess, _) in enumerate(candidates[:DEPTH], 1)
            if guess in listed or (unlisted and _as_matched(guess, target) in unlisted)
        )
        covered = bool(rows) and source.find(word) is not None
        as_phrase = not covered and _is_covered_phrase(word, gold, source, target)
        outcomes.append(Outcome(word, gold, candidates, covered, next(ranks, None), as_phrase))
    return outcomes


def _as_matched(text: str, vocabulary: Vocabulary) -> str:
    return " ".join(vocabulary.normalizer(text).split())


def _is_covered_phrase(word: str, gold: list[str], source: Vocabulary, target: Vocabulary) -> bool:
    if not is_phrase(word, source) and not all(is_phrase(answer, target) for answer in gold):
        return False
    return source.has_words(word) and any(map(target.has_words, gold))


def outcomes_of(translator: Translator, dictionary: Dictionary) -> list[Outcome]:
    source, target = translator.space.source.vocabulary, translator.space.target.vocabulary
    translations = dictionary.translations(source)
    return compare_with_gold(
        translations, translator.rank(list(translations), DEPTH), source, target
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


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The gaps between first candidates' scores and hits, bin by bin. No answer is a miss at 0."""
    gaps = [0.0] * BINS
    for outcome in outcomes:
        stated = outcome.candidates[0][1] if outcome.candidates else 0
        gaps[max(0, min(int(stated * BINS), BINS - 1))] += stated - (outcome.rank == 1)
    return sum(map(abs, gaps)) / len(outcomes)


def honesty(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """How far probabilities can be believed, over all words."""
    sure = [
        each.rank == 1 for each in outcomes if each.candidates and each.candidates[0][1] >= SURE
    ]
    counts = {"sure": len(sure), "sure_right": sum(sure)}
    return {"calibration_error": calibration_error(outcomes), **counts}


def score(translator: Translator, dictionary: Dictionary) -> tuple[dict[str, float], list[Outcome]]:
    """The scores of the translations as delivered, with P@1 of plain search in the same space."""
    outcomes = outcomes_of(translator, dictionary)
    plain = {
        f"p1_{kind.kind}": summarize(
            outcomes
            if type(translator) is kind
            else outcomes_of(kind(translator.space), dictionary)
        )["p1"]
        for kind in (CosineTranslator, CslsTranslator)
    }
    return summarize(outcomes) | plain | (
        honesty(outcomes) if translator.calibrated else {}
    ), outcomes
