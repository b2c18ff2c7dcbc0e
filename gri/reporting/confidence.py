"""How much of a lexicon can be kept at a given precision, by cutting at a score.

Every word counts, covered or not, since a user cannot tell which are.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from gri.core.probability import probability_bins
from gri.evaluation import scores
from gri.evaluation.scores import Outcome

AIMS = 0.9, 0.8, 0.7, 0.5, 0.3
WITHHELD_CAUTION = (
    "These scores hold for words like your rarer seeds. Words that are rarer still, or less "
    "regular, may score lower."
)
_LEAST_WORDS = 10  # a cut above fewer says nothing


def precision_curve(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """For each first candidate's score, descending, what a cut there keeps.

    `coverage` is a share of all the words. Of those kept, `precision` is the share that is right,
    and `stated` their mean score.
    """
    answers = _answers(outcomes).assign(stated=lambda table: table["score"], words=1)
    kept = answers.groupby("score").sum().iloc[::-1].cumsum()
    return pd.DataFrame(
        {
            "words": kept["words"],
            "coverage": kept["words"] / len(outcomes),
            "precision": kept["right"] / kept["words"],
            "stated": kept["stated"] / kept["words"],
        }
    )


def cuts(outcomes: Mapping[str, Sequence[Outcome]], calibrated: bool) -> pd.DataFrame:
    """For each aim that can be met, the lowest `score` to keep, and the result on test (or dev).

    No test answer chooses a cut: calibrated scores speak for themselves, and others need dev.
    """
    scored = outcomes.get("test") or outcomes.get("dev") or outcomes.get("withheld") or []
    rows = []
    guide = precision_curve(scored if calibrated else outcomes.get("dev", []))
    hoped = guide.loc[guide["words"] >= _LEAST_WORDS, "stated" if calibrated else "precision"]
    result = precision_curve(scored)
    for aim in AIMS:
        score = hoped.index[hoped >= aim].min()
        if len(kept := result[result.index >= score]):
            rows.append((aim, score, *kept.iloc[-1][["coverage", "precision"]]))
    return pd.DataFrame(rows, columns=["aim", "score", "coverage", "precision"])


def calibration(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """In ten equal bins of the first candidate's score: its mean, the share right, the words."""
    answers = _answers(outcomes)
    bins = answers.groupby(probability_bins(answers["score"].to_numpy()))
    return bins.mean().assign(words=bins.size())


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """Of the words that have an answer, as in `calibration`."""
    return scores.calibration([each for each in outcomes if each.candidates])["calibration_error"]


def _answers(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    answered = [(each.candidates[0][1], each.rank == 1) for each in outcomes if each.candidates]
    return pd.DataFrame(answered, columns=["score", "right"], dtype=float)
