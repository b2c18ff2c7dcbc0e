"""How well each measure of isometry puts runs in the order of their P@1."""

from math import nan

import pandas as pd
from scipy import stats

from experiments.paper.definitions import METHODS, Table
from experiments.paper.sheets import Sheet
from experiments.paper.study import Replication
from gri.core.pages import number
from gri.isomorphism.measures import measure_unpaired
from gri.runs.run import Run

LEAST_METHODS = 4
# A name, and the sign that makes a higher figure mean closer.
MEASURES = {
    "pearson": ("Pearson", 1),
    "eigenvector_similarity": ("Eigenvector similarity", -1),
    "gromov_hausdorff": ("Gromov-Hausdorff", -1),
    "neighbor_overlap": ("Neighbour overlap", 1),
    "best_cosine": ("Unpaired: best cosine", 1),
    "best_csls": ("Unpaired: best CSLS", 1),
    "margin": ("Unpaired: margin", 1),
    "mutual_share": ("Unpaired: mutual share", 1),
    "induced_pearson": ("Unpaired: Pearson", 1),
    "induced_overlap": ("Unpaired: neighbour overlap", 1),
}
_NOTE = (
    "Spearman's ρ between a measure and CSLS P@1 over methods, each averaged over its seeds, and "
    "signed so that 1 is a perfect order. The best on dev is first; p is that of the test ρ. Runs "
    "that saw the test dictionary are left out. The unpaired measures use no dev or test pair."
)


def measures(study: Replication, table: Table) -> list[Sheet]:
    sheet, of_runs = Sheet([_NOTE]), Sheet([], "methods")
    for lang in study.request.langs:
        rows = [
            {"method": method} | _measured(run)
            for method in study.options.rows or METHODS
            for run in study.runs(table, lang, method)
            if not run.metrics["saw_test_dictionary"]
        ]
        if len({row["method"] for row in rows}) < LEAST_METHODS:
            continue
        methods = pd.DataFrame(rows).groupby("method", sort=False).mean()
        for key, row in correlations(methods).iterrows():
            shown = {"Language": lang, "Measure": MEASURES[key][0], "Methods": len(methods)}
            shown |= {"Dev ρ": number(row["dev"], 2), "Test ρ": number(row["test"], 2)}
            figures = {"lang": lang, "measure": key, "methods": len(methods), **row}
            sheet.add(shown | {"p": number(row["test_p"])}, figures)
        names = {"dev": "Dev P@1", "test": "Test P@1"} | {k: v[0] for k, v in MEASURES.items()}
        for method, row in methods.iterrows():
            cells = {name: number(row.get(key)) for key, name in names.items()}
            shown = {"Language": lang, "Method": METHODS[method].label, **cells}
            of_runs.add(shown, {"lang": lang, "method": method, **row})
    return [sheet, of_runs]


def correlations(methods: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure among the columns: its ρ with the `dev` and `test` columns."""
    rows: dict[str, dict[str, float]] = {key: {} for key in MEASURES if key in methods}
    for key, row in rows.items():
        for split in ("dev", "test"):
            sides = MEASURES[key][1] * methods[key], methods[split]
            varies = all(side.nunique() > 1 for side in sides)
            row[split], row[f"{split}_p"] = stats.spearmanr(*sides) if varies else (nan, nan)
    return pd.DataFrame(rows).T.sort_values("dev", ascending=False, kind="stable")


def _measured(run: Run) -> dict[str, float]:
    space = Run(run.path).translator.space  # opened anew, so that it is freed on return
    unpaired = measure_unpaired(space.source.matrix, space.target.matrix, space.hubness, run.seeds)
    scores = {split: run.metrics.get(split, {}).get("p1_csls", nan) for split in ("dev", "test")}
    return scores | run.metrics["isometry"] | unpaired
