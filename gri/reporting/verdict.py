"""What a run is worth, in sentences for a person who wants a dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from gri.evaluation.scores import Outcome
from gri.reporting.rerun import pasteable
from gri.reporting.sample import first_guesses, is_informative
from gri.runs.run import Run

CUT = 0.3  # the least score of a suggestion that is worth checking
A_FEW, A_DAY = 20, 300  # suggestions; a day has them at a minute and a half each
ENOUGH_SEEDS = 2000  # words of the text; more add little
_SPLITS = {"test": "test words", "dev": "dev words", "withheld": "of your own rarer words"}


@dataclass(frozen=True)
class Verdict:
    accuracy: str
    worth: str
    command: str  # which writes the editor's sheet
    advice: str


def verdict_of(run: Run) -> Verdict | None:
    """None without scores that can be trusted as probabilities and tell of new words."""
    split = next((name for name in _SPLITS if name in run.outcomes), None)
    if not split or not run.calibrated or run.metrics["saw_test_dictionary"]:
        return None
    if not (run.path / "lexicon.tsv").exists():
        return None
    find = run.translator.space.source.vocabulary.find
    if not (outcomes := [each for each in run.outcomes[split] if find(each.word) is not None]):
        return None
    first, five = (100 * fmean(0 < (each.rank or 0) <= k for each in outcomes) for k in (1, 5))
    accuracy = (
        f"Of every 100 words, about {first:.0f} get a right first suggestion, and {five:.0f} have "
        f"a right one among the first five. That was measured on {len(outcomes):,} "
        f"{_SPLITS[split]} that the text has, and a synonym that the dictionary lacks counts as "
        "wrong. Rarer words do worse."
    )
    worth, is_cut = _worth(run, outcomes)
    choice = f"min_score={CUT}" if is_cut else f"headwords={A_DAY}"
    command = pasteable("export", f"run={run.path}", choice, "out=sheet.xlsx")
    return Verdict(accuracy, worth, command, _advice(run))


def _worth(run: Run, outcomes: Sequence[Outcome]) -> tuple[str, bool]:
    """And whether to cut. Most words are rarer than the scored ones, and their scores say so."""
    scores = [
        each.score for each in first_guesses(run) if each.score >= CUT and is_informative(each)
    ]
    above = [
        each.rank == 1 for each in outcomes if each.candidates and each.candidates[0][1] >= CUT
    ]
    right = min(fmean(scores or [0]), fmean(above) if len(above) >= A_FEW else 1)
    if len(scores) < A_FEW or right < CUT:
        poor = (
            "Hardly any suggestion is likely to be right, so they are not yet worth an editor's day"
        )
        return (
            f"{poor}. The sheet still lists the commonest words that your dictionary lacks.",
            False,
        )
    length = "an editor's day" if len(scores) >= A_DAY else "a look, though not a day"
    kept = f"{len(scores):,} new words, besides names and loans, have a score of {CUT} or more"
    return f"{kept}, and about {right:.0%} of those should be right. They are worth {length}.", True


def _advice(run: Run) -> str:
    model = run.translator.bilingual_model
    if model and not model.links:
        return (
            "What would help most is translated text, such as a Bible in both languages: give "
            "parallel_source= and parallel_target=."
        )
    find = run.translator.space.source.vocabulary.find
    if (seeds := len({find(word) for word, _ in run.known_pairs} - {None})) < ENOUGH_SEEDS:
        return (
            f"What would help most is more words that the text uses; your dictionary has {seeds:,}."
            " Correct the sheet, and give it to `gri map run= corrections=`."
        )
    return "What would help most is more text, on the subjects whose words you need."
