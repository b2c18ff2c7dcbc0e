"""What a run is worth, in sentences for a person who wants a dictionary."""

from dataclasses import dataclass

from gri.reporting.confidence import cuts
from gri.reporting.rerun import pasteable
from gri.reporting.sample import first_guesses
from gri.runs.run import Run

AIM = 0.5  # the share of right suggestions from which checking them beats typing them
A_DAY = 300  # suggestions, at a minute and a half each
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
    scores = run.metrics[split]
    among_five = scores["p5"] * scores["covered"] / scores["total"]
    accuracy = (
        f"Of every 100 words, about {100 * scores['p1_all']:.0f} get a right first suggestion, and "
        f"{100 * among_five:.0f} have a right one among the first five. That was measured on "
        f"{scores['total']:,} {_SPLITS[split]}, and a synonym that the dictionary lacks counts as "
        "wrong."
    )
    worth, cut = _worth(run)
    choice = f"min_score={cut}" if cut else f"headwords={A_DAY}"
    command = pasteable("export", f"run={run.path}", choice, "out=sheet.xlsx")
    return Verdict(accuracy, worth, command, _advice(run))


def _worth(run: Run) -> tuple[str, float | None]:
    """With the least score to keep, if a cut is worth making."""
    found = cuts(run.outcomes, calibrated=True).set_index("aim")
    if AIM in found.index and (precision := found["precision"][AIM]) >= 0.8 * AIM:
        cut = max(round(float(found["score"][AIM]), 2), 0.01)
        count = sum(each.score >= cut for each in first_guesses(run))
        length = "an editor's day" if count >= A_DAY else "a look, though not a day"
        kept = f"{count:,} words have a suggestion that scores {cut} or more"
        return f"{kept}, and about {precision:.0%} of those are right: worth {length}.", cut
    poor = "Even its surest suggestions are mostly wrong, so they are not yet worth an editor's day"
    return f"{poor}. The sheet still lists the commonest words that your dictionary lacks.", None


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
