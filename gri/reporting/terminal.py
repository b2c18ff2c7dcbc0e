"""A run's scores and a few of its translations, for the terminal."""

from collections.abc import Mapping

from rich import box
from rich.console import Console
from rich.table import Table

from gri.runs.run import Run

LEAK = "saw the test dictionary"
_FRACTIONS = {
    "p1": "P@1",
    "p5": "P@5",
    "p10": "P@10",
    "mrr": "MRR",
    "p1_nn": "P@1 NN",
    "p1_csls": "P@1 CSLS",
    "p1_all": "P@1 all",
}
_EXAMPLES = 8


def print_scores(splits: Mapping[str, Mapping[str, float]], leaked: bool = False) -> None:
    """Percentages over covered words; `P@1 all` is over all words."""
    shown = [key for key in _FRACTIONS if all(key in scores for scores in splits.values())]
    table = Table("%", *(_FRACTIONS[key] for key in shown), "covered", box=box.SIMPLE_HEAD)
    for name, scores in splits.items():
        cells = [f"{100 * scores[key]:.1f}" for key in shown]
        label = f"{name} ({LEAK})" if leaked else name
        table.add_row(label, *cells, f"{scores['covered']} of {scores['total']}")
    _stdout().print(table)


def print_run(run: Run) -> None:
    if run.outcomes:
        print_scores({s: run.metrics[s] for s in run.outcomes}, run.metrics["saw_test_dictionary"])
        # Evenly spaced, so that they are a fair sample.
        covered = [outcome for outcome in next(iter(run.outcomes.values())) if outcome.covered]
        table = Table("word", "translations", "gold", "", box=box.SIMPLE_HEAD)
        for each in covered[:: max(1, len(covered) // _EXAMPLES)][:_EXAMPLES]:
            guesses = ", ".join(word for word, _ in each.candidates[:3])
            table.add_row(each.word, guesses, ", ".join(each.gold[:3]), "right" * (each.rank == 1))
        _stdout().print(table)
    print(f"The lexicon, the vectors and report.html are in {run.path}")


def _stdout() -> Console:
    return Console(markup=False, emoji=False, highlight=False, width=120)
