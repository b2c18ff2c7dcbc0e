"""The tables of errors: their kinds, and the words that a method fixes or breaks."""

from math import nan

import pandas as pd

from experiments.paper.cells import TableEntry, as_printed, entries, label, leaked, moments, spread
from experiments.paper.definitions import Table
from experiments.paper.sheets import Sheet
from experiments.paper.study import Replication
from gri.core.pages import number
from gri.evaluation import errors
from gri.runs.run import Run

EXAMPLES = 8
_AUTOMATIC = "These labels are automatic."
_FIRST_SEED = "Test words, first seed."


def kinds(study: Replication, table: Table) -> list[Sheet]:
    sheet = Sheet(
        [
            "Per cent, on test. A near miss is right, or another form of a gold word. Types a and "
            "b are shares of the errors: b is among a gold word's "
            f"{errors.TYPE_B_NEIGHBORS} nearest words, and a among its {errors.TYPE_A_NEIGHBORS} "
            f"nearest or a form of it. {_AUTOMATIC} In the paper, linguists judged type a."
        ]
    )
    examples = Sheet([f"{_FIRST_SEED} Evenly spaced errors of type a. {_AUTOMATIC}"], "examples")
    names = {"p1": "P@1", "near": "With near misses", "type_a": "Type a", "type_b": "Type b"}
    for entry in entries(study, table):
        analyses = [_analysis(run) for run in entry.runs]
        summaries = 100 * pd.DataFrame(map(errors.summarize_errors, analyses))
        shown, figures = entry.shown, entry.figures
        for key, name in names.items():
            sample = summaries[key].dropna().tolist()
            shown[name] = spread(sample)
            figures |= moments(key, sample)
            if key.startswith("type"):
                shown[f"{name}, published"] = as_printed(entry.published(key))
                figures[f"{key}_published"] = entry.published(key)
        sheet.add(shown, figures)
        close = analyses[0][analyses[0]["type_a"]]
        _add_examples(examples, entry, close, ["word", "gold", "prediction", "verdict"])
    return [sheet, examples]


def changes(study: Replication, table: Table) -> list[Sheet]:
    note = "The part of speech is the commonest one of the first gold word."
    sheet = Sheet([f"{_FIRST_SEED} {note} {_AUTOMATIC}"])
    examples = Sheet([f"{_FIRST_SEED} Evenly spaced."], "examples")
    for entry in entries(study, table):
        if not entry.rivals:
            continue
        words = errors.changes(_analysis(entry.rivals[0]), _analysis(entry.runs[0]))
        _add_groups(sheet, entry, words)
        for change in ("fixed", "broken"):
            columns = ["change", "word", "gold", "before", "prediction"]
            _add_examples(examples, entry, words[words["change"] == change], columns)
    return [sheet, examples]


def _analysis(run: Run) -> pd.DataFrame:
    """The run is opened anew, so that its vectors are freed on return."""
    return errors.analyze(run.outcomes["test"], Run(run.path).translator.space)


def _add_groups(sheet: Sheet, entry: TableEntry, words: pd.DataFrame) -> None:
    groups = [("all", "all", words)] + [
        (facet, str(value), group)
        for facet in errors.FACETS
        if facet in words
        for value, group in words.groupby(facet, observed=True)
    ]
    all_fixed = int((words["change"] == "fixed").sum())
    for facet, value, group in groups:
        fixed, broken = (int((group["change"] == change).sum()) for change in ("fixed", "broken"))
        share = 100 * fixed / all_fixed if all_fixed else nan
        name = f"{value} spelling" if facet == "spelling" else value
        shown = {"Against": label(entry.row.against, entry.rivals), "Words": name}
        shown |= {"Count": str(len(group)), "Fixed": str(fixed), "Broken": str(broken)}
        shown |= {"% of fixed": number(share, 0), "Published": as_printed(entry.published(value))}
        figures = {"against": entry.row.against, "facet": facet, "value": value}
        counts = {"words": len(group), "fixed": fixed, "broken": broken, "share_of_fixed": share}
        counts["published"] = entry.published(value)
        saw = {"saw_test_dictionary": leaked(entry.runs + entry.rivals)}
        sheet.add(entry.shown | shown, entry.figures | figures | counts | saw)


def _add_examples(sheet: Sheet, entry: TableEntry, words: pd.DataFrame, columns: list[str]) -> None:
    spaced = words.iloc[:: max(1, len(words) // EXAMPLES)].head(EXAMPLES)
    for row in spaced[columns].to_dict("records"):
        shown = {name.capitalize(): cell for name, cell in row.items()}
        sheet.add(entry.shown | shown, entry.figures | row)
