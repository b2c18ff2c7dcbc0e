"""What an editor's verdicts are worth, with a dictionary standing in for the editor."""

import csv
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from pydantic import PositiveInt

import gri
from experiments.script import run_script
from gri.commands.command import Command
from gri.core.options import Options
from gri.data.dictionary import read_dictionary
from gri.evaluation.bootstrap import paired_bootstrap, word_scores
from gri.evaluation.scores import Outcome, calibration, outcomes_of, summarize


class Corrections(Options):
    """usage: python -m experiments.glossary.corrections run=RUN editor=FILE scored=FILE out=FOLDER

    The editor accepts a first translation that the dictionary has, and corrects any other.
    """

    run: Path
    editor: Path
    """the dictionary that judges"""
    scored: Path
    """the dictionary on which the gain is measured; judged words are left out of it"""
    out: Path
    verdicts: PositiveInt = 500
    """words that are judged, drawn at random"""


def write_sheet(path: Path, judged: list[Outcome]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        sheet = csv.writer(stream, "excel-tab")
        sheet.writerow(["headword", "translation", "verdict", "correction"])
        for each in judged:
            shown = each.candidates[0][0] if each.candidates else ""
            said = ("yes", "") if each.rank == 1 else ("no", each.gold[0])
            sheet.writerow([each.word, shown, *said])


def measure(options: Corrections) -> None:
    before = gri.load(options.run).translator
    source, target = before.space.source.vocabulary, before.space.target.vocabulary
    how = None, None, (source.normalizer, target.normalizer)
    editor, scored = (read_dictionary(path, *how) for path in (options.editor, options.scored))
    shown = outcomes_of(before, editor)
    drawn = np.random.default_rng(0).permutation(len(shown))[: options.verdicts]
    write_sheet(sheet := options.out / "sheet.tsv", judged := [shown[place] for place in drawn])

    began, out = perf_counter(), options.out / "run"
    keys = f"run={options.run}", f"corrections={sheet}", f"out={out}"
    subprocess.run([sys.executable, "-m", "gri", "map", *keys], check=True, stdout=sys.stderr)
    print(f"{len(judged)} verdicts took {perf_counter() - began:.0f} s")

    words = {each.word for each in judged}
    old, new = (
        [each for each in outcomes_of(translator, scored) if each.word not in words]
        for translator in (before, gri.load(out).translator)
    )
    for name, outcomes in ("Before", old), ("After", new):
        p1, error = summarize(outcomes)["p1_all"], calibration(outcomes)["calibration_error"]
        print(f"{name}: P@1 {p1:.1%} of {len(outcomes)} words; calibration error {error:.3f}")
    if gain := paired_bootstrap(word_scores([new], "p1_all"), word_scores([old], "p1_all"), True):
        print(f"Gain: {gain.mean:+.1%} ({gain.low:+.1%} to {gain.high:+.1%})")


if __name__ == "__main__":
    run_script(Command("corrections", Corrections, measure))
