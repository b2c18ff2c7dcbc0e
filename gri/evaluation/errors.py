"""What kinds of word a run gets wrong, and how wrong. Every label here is automatic."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from anyascii import anyascii
from rapidfuzz.distance import Levenshtein, Prefix

from gri.data.vectors import Vectors
from gri.evaluation import english
from gri.evaluation.scores import Outcome
from gri.geometry.neighbors import nearest
from gri.induction.space import SharedSpace
from gri.text.normalizer import SHORTEST_STEM

TYPE_A_NEIGHBORS, TYPE_B_NEIGHBORS = 50, 5
SIMILAR_SPELLING = 0.6  # 1 − edit distance / the longer length
STEM_SHARE = 0.65  # of the longer word, where the target language is not English

FREQUENCIES = "commonest quarter", "second quarter", "third quarter", "rarest quarter"
SPELLINGS = "same", "similar", "different"
VERDICTS = "right", "other form", "neighbour", "related", "unrelated"
FACETS = "part_of_speech", "frequency", "spelling"
CHANGES = "fixed", "broken", "still right", "still wrong"


def analyze(outcomes: Sequence[Outcome], space: SharedSpace) -> pd.DataFrame:
    """One row for each covered word, with its first candidate as `prediction`.

    `near` is right, or another form of a gold word. Of the wrong predictions, `type_b` are among
    a gold word's 5 nearest target words, and `type_a` among its 50 nearest or a form of it.
    `part_of_speech` is the first gold word's, and is left out unless the target is English.
    """
    covered = [outcome for outcome in outcomes if outcome.covered]
    golds = [outcome.gold for outcome in covered]
    guesses = [outcome.candidates[0][0] if outcome.candidates else "" for outcome in covered]
    in_english = english.is_english(space.target.vocabulary.words[:2000])

    right = np.array([outcome.rank == 1 for outcome in covered], dtype=bool)
    forms = np.array(
        [
            any(same_lemma(guess, answer, in_english) for answer in gold)
            for guess, gold in zip(guesses, golds, strict=True)
        ],
        dtype=bool,
    )
    places = _places_among_neighbors(guesses, golds, space.target)
    type_a = ~right & (forms | (places <= TYPE_A_NEIGHBORS))
    type_b = ~right & (places <= TYPE_B_NEIGHBORS)
    verdicts = np.select([right, forms, type_b, type_a], VERDICTS[:-1], VERDICTS[-1])
    rows = pd.Series([space.source.vocabulary.find(outcome.word) for outcome in covered])
    quarters = (4 * (rows.rank(method="first") - 1) // max(len(rows), 1)).astype(int)

    table = pd.DataFrame(
        {
            "word": [outcome.word for outcome in covered],
            "gold": [", ".join(gold) for gold in golds],
            "prediction": guesses,
            "score": [each.candidates[0][1] if each.candidates else np.nan for each in covered],
            "rank": pd.array([outcome.rank for outcome in covered], dtype="Int64"),
            "verdict": pd.Categorical(verdicts, VERDICTS),
            "right": right,
            "near": right | forms,
            "type_a": type_a,
            "type_b": type_b,
            "frequency": pd.Categorical.from_codes(quarters, FREQUENCIES),
            "spelling": pd.Categorical([spelling(o.word, o.gold) for o in covered], SPELLINGS),
        }
    )
    if in_english:
        parts = [english.part_of_speech(gold[0], space.target.vocabulary) for gold in golds]
        table["part_of_speech"] = pd.Categorical(parts, english.PARTS_OF_SPEECH)
    return table


def summarize_errors(table: pd.DataFrame) -> dict[str, float]:
    """P@1 and the near-miss score as shares of the words; types a and b as shares of the errors."""
    wrong = table[~table["right"]]
    shares = table["right"], table["near"], wrong["type_a"], wrong["type_b"]
    names = "p1", "near", "type_a", "type_b"
    return {name: float(share.mean()) for name, share in zip(names, shares, strict=True)}


def breakdown(table: pd.DataFrame, facet: str) -> pd.DataFrame:
    """The number of words, P@1 and the near-miss score for each value of one of `FACETS`."""
    groups = table.groupby(facet, observed=True)
    return groups.agg(words=("word", "size"), p1=("right", "mean"), near=("near", "mean"))


def changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The words of both analyses, with the earlier prediction as `before`, and their `change`."""
    earlier = before[["word", "prediction", "right"]].set_axis(["word", "before", "was"], axis=1)
    both = after.merge(earlier, on="word")
    was, now = both.pop("was"), both["right"]
    change = np.select([now & ~was, was & ~now, now], CHANGES[:-1], CHANGES[-1])
    return both.assign(change=pd.Categorical(change, CHANGES))


def same_lemma(one: str, other: str, in_english: bool = True) -> bool:
    """In English by lemma tables; in any other language, by a long common beginning.

    >>> same_lemma("went", "goes"), same_lemma("universe", "university")
    (True, False)
    """
    if in_english:
        return bool(english.lemmas(one) & english.lemmas(other))
    stem = Prefix.similarity(one.lower(), other.lower())
    return stem >= max(SHORTEST_STEM, STEM_SHARE * max(len(one), len(other)))


def spelling(word: str, gold: Sequence[str]) -> str:
    """How far the word in Latin letters gives its likest translation away.

    >>> spelling("банк", ["bank"]), spelling("система", ["system"]), spelling("кіт", ["cat"])
    ('same', 'similar', 'different')
    """
    likeness = max(
        Levenshtein.normalized_similarity(word, answer, processor=_latin) for answer in gold
    )
    return "same" if likeness == 1 else "similar" if likeness >= SIMILAR_SPELLING else "different"


def _latin(word: str) -> str:
    return anyascii(word).lower() or word


def _places_among_neighbors(
    guesses: Sequence[str], golds: Sequence[Sequence[str]], target: Vectors
) -> np.ndarray:
    """Each guess's best place, from 1, among a gold word's nearest other words; else infinity."""
    find = target.vocabulary.find
    answers = sorted({row for gold in golds for row in map(find, gold) if row is not None})
    if not answers:
        return np.full(len(guesses), np.inf)
    found = nearest(target.matrix[torch.tensor(answers)], target.matrix, TYPE_A_NEIGHBORS + 1)[1]
    place: dict[tuple[int | None, int | None], int] = {
        (answer, row): place
        for answer, rows in zip(answers, found.tolist(), strict=True)
        for place, row in enumerate((row for row in rows if row != answer), 1)
    }
    return np.array(
        [
            min(place.get((find(answer), find(guess)), np.inf) for answer in gold)
            for guess, gold in zip(guesses, golds, strict=True)
        ]
    )
