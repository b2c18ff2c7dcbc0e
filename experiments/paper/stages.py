"""The tables of `experiment=best`. Vocabularies differ between rows, so every word counts."""

from math import nan
from statistics import fmean

from rapidfuzz.distance import Indel

from experiments.paper.cells import entries, moments, spread, values
from experiments.paper.definitions import Table
from experiments.paper.sheets import Sheet
from experiments.paper.study import Replication
from gri.evaluation.scores import Outcome, calibration
from gri.language.spellings import romanize

UNLIKE = 0.5  # normalised Indel similarity

_NOTE = (
    "P@1 is in per cent of all words, unknown ones counted wrong, unless it says covered. The gain "
    "is in points of dev P@1, with its 95% interval from a paired bootstrap. An unlike word is "
    f"covered, and has an Indel similarity under {UNLIKE} to every translation once romanised. "
    "ECE is the expected calibration error on test, in ten bins."
)


def stages(study: Replication, table: Table) -> list[Sheet]:
    sheet = Sheet([_NOTE])
    for entry in entries(study, table):
        tests = [run.outcomes["test"] for run in entry.runs]
        samples = {
            ("Dev", "dev_p1_all"): values(entry.runs, "dev", "p1_all"),
            ("Test", "test_p1_all"): values(entry.runs, "test", "p1_all"),
            ("Test, covered", "test_p1"): values(entry.runs, "test", "p1"),
            ("Test, unlike", "test_p1_unlike"): [100 * p1_unlike(each) for each in tests],
        }
        shown, figures = entry.shown, entry.figures | {"against": entry.row.against}
        for (title, key), sample in samples.items():
            shown[title] = spread(sample)
            figures |= moments(key, sample)
        errors = [
            calibration(each)["calibration_error"] for each in tests if entry.runs[0].calibrated
        ]
        gain, interval = entry.gain("dev", all_words=True)
        shown |= {"ECE": spread(errors, 3), "Dev gain": gain}
        sheet.add(shown, figures | moments("ece", errors) | interval)
    return [sheet]


def p1_unlike(outcomes: list[Outcome]) -> float:
    """P@1 over the covered words whose spelling does not give a translation away."""
    right = [each.rank == 1 for each in outcomes if each.covered and _likeness(each) < UNLIKE]
    return fmean(right) if right else nan


def _likeness(outcome: Outcome) -> float:
    return max(
        Indel.normalized_similarity(outcome.word, gold, processor=romanize) for gold in outcome.gold
    )
