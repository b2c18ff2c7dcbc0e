"""A run's scores and a few of its translations, for the terminal."""

import shlex
from collections.abc import Mapping
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table

from gri.reporting.confidence import WITHHELD_CAUTION
from gri.reporting.labels import shorten
from gri.reporting.rerun import pasteable
from gri.reporting.sample import SampleRow, confident_translations
from gri.reporting.verdict import verdict_of
from gri.runs.run import Run

LEAK = "saw the test dictionary"
_WIDTH = 90  # of a paragraph
_FRACTIONS = {
    "p1": "P@1",
    "p5": "P@5",
    "p10": "P@10",
    "mrr": "MRR",
    "p1_nn": "P@1 NN",
    "p1_csls": "P@1 CSLS",
    "p1_all": "P@1 all",
}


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
    """What the run is surest of, how good it is on the whole, and what to type next."""
    sample = confident_translations(run)
    if sample:
        _print_sample(sample, run.calibrated)
    _print_held_out(run, beside_sample=bool(sample))
    if "corrections" in run.metrics:
        _print_corrections(run)
    if verdict := verdict_of(run):
        for paragraph in (verdict.accuracy, verdict.worth):
            print(fill(paragraph, _WIDTH))
        print(f"  {verdict.command}\n{fill(verdict.advice, _WIDTH)}\n")
    if (run.path / "report.html").exists():
        print(f"The lexicon, the vectors and report.html are in {run.path}")
    else:
        print(f"The lexicon and the vectors are in {run.path}")
        print(f"For its report.html: {pasteable('report', f'runs={run.path}')}")
    word = sample[0].word if sample else run.translator.space.source.vocabulary[0]
    print("Next, translate a word:")
    print(f"  echo {shlex.quote(word)} | {pasteable('translate', f'run={run.path}')}")


def _print_sample(sample: list[SampleRow], calibrated: bool) -> None:
    print("\nThe most confident translations of frequent words that were not seeds:")
    table = Table("word", "translation", box=box.SIMPLE_HEAD)
    table.add_column("probability" if calibrated else "similarity", justify="right")
    for each in sample:
        table.add_row(shorten(each.word), shorten(each.translation), f"{each.score:.2f}")
    _stdout().print(table)


def _print_held_out(run: Run, beside_sample: bool) -> None:
    splits = {split: scores for split, scores in run.metrics.items() if split in ("dev", "test")}
    if not splits:
        _print_withheld(run)
        return
    split, scores = list(splits.items())[-1]
    if leaked := run.metrics["saw_test_dictionary"]:
        print(f"This run {LEAK}, so these scores do not tell how well it translates new words:")
    else:
        caution = "Those are its surest, and not typical. " if beside_sample else ""
        right, total = round(scores["p1_all"] * scores["total"]), scores["total"]
        print(f"{caution}The first translation is right for {right} of {total} {split} words:")
    print_scores(splits, leaked)
    if learnt := run.metrics.get("learnt_after_scoring"):
        print(f"The {learnt:,} pairs that were set aside for these scores have since been learnt.")


def _print_withheld(run: Run) -> None:
    if not (scores := run.metrics.get("withheld")):
        print("There are no scores: with data.dev= or data.test=, a run measures its accuracy.")
        print("With neither, experiment=best measures it on some hundreds of the seeds.\n")
        return
    right, total = round(scores["p1_all"] * scores["total"]), scores["total"]
    print(f"There is no dev or test. The first translation is right for {right} of {total} seeds,")
    print("the rarer of those that were withheld from training:")
    print_scores({"withheld seeds": scores})
    print(f"Their calibration error is {scores['calibration_error']:.3f}.")
    print(fill(WITHHELD_CAUTION, _WIDTH), end="\n\n")


def _print_corrections(run: Run) -> None:
    counts = run.metrics["corrections"]
    print(f"In all, {counts['accepted']} pairs are accepted, and {counts['rejected']} rejected.")
    if "learnt" in counts:
        print(
            f"The first translation has changed for {counts['changed_by_verdict']} judged words "
            f"and {counts['learnt']} others: see {run.path / 'changes.tsv'}"
        )


def _stdout() -> Console:
    return Console(markup=False, emoji=False, highlight=False, width=120, color_system=None)
