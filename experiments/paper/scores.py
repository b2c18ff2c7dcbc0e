"""The tables of scores: P@1, the two engines, and isometry."""

from math import nan
from statistics import fmean

import numpy as np
from scipy import stats

from experiments.paper.cells import as_printed, entries, label, moments, spread, values
from experiments.paper.definitions import METHODS, Table
from experiments.paper.sheets import Sheet
from experiments.paper.study import Replication
from gri.core.pages import number
from gri.evaluation.bootstrap import RESAMPLES

_UNITS = "P@1 is in per cent of the covered words: the mean and standard deviation over seeds."
_GAIN = (
    "The gain is in points of test P@1, with its 95% interval from a paired bootstrap over test "
    f"words and seeds ({RESAMPLES:,} resamples)."
)
_MEASURES = {
    "pearson": ("Pearson", 2),
    "eigenvector_similarity": ("Eigenvector similarity", 1),
    "gromov_hausdorff": ("Gromov-Hausdorff", 2),
}


def precision(study: Replication, table: Table) -> list[Sheet]:
    over = "It is over the baseline, unless the row says otherwise. So is the dev gain."
    sheet = Sheet([f"{_UNITS} {_GAIN} {over}"])
    for entry in entries(study, table):
        dev, test = (values(entry.runs, split, "p1_csls") for split in ("dev", "test"))
        plain, theirs = values(entry.runs, "test", "p1_nn"), values(entry.rivals, "test", "p1_csls")
        ratio = fmean(test) / fmean(theirs) if any(theirs) else nan
        gain, interval = entry.gain("test")
        dev_gain, dev_interval = entry.gain("dev")
        if entry.rivals and entry.row.against != "baseline":
            gain += f" over {label(entry.row.against, entry.rivals)}"
        shown = {"Seeds": len(test), "Dev, CSLS": spread(dev), "Dev gain": dev_gain}
        shown |= {"Test, CSLS": spread(test), "Gain": gain, "Ratio": number(ratio, 2)}
        shown |= {"Test, NN": spread(plain), "Published": as_printed(entry.published("p1"))}
        figures = moments("dev_p1_csls", dev) | moments("test_p1_csls", test)
        figures |= moments("test_p1_nn", plain) | interval
        figures |= {f"dev_{name}": points for name, points in dev_interval.items()}
        figures |= {"ratio": ratio, "published": entry.published("p1")}
        figures |= {"covered": entry.runs[0].metrics["test"]["covered"]}
        sheet.add(entry.shown | shown, entry.figures | {"against": entry.row.against} | figures)
    return [sheet]


def engines(study: Replication, table: Table) -> list[Sheet]:
    welch = "p is Welch's test of the two sets of seeds: under 0.05, the gap is beyond seed noise."
    sheet = Sheet([f"{_UNITS} {_GAIN} {welch}"])
    for entry in entries(study, table):
        shown = {"Language": entry.lang, "Method": METHODS[entry.row.against].label}
        figures: dict[str, float] = {}
        for split in ("dev", "test"):
            for engine, runs in (("fused", entry.rivals), ("exact", entry.runs)):
                sample = values(runs, split, "p1_csls")
                shown[f"{split.title()}, {engine}"] = spread(sample)
                figures |= moments(f"{split}_{engine}", sample)
        shown["Gain of exact"], interval = entry.gain("test")
        samples = [values(runs, "test", "p1_csls") for runs in (entry.runs, entry.rivals)]
        testable = min(map(len, samples)) > 1 and any(map(np.ptp, samples))
        p = stats.ttest_ind(*samples, equal_var=False).pvalue if testable else nan
        sheet.add(shown | {"p": number(p)}, entry.figures | figures | interval | {"p": p})
    return [sheet]


def isometry(study: Replication, table: Table) -> list[Sheet]:
    note = "On the first 1,000 one-to-one seeds. Closer is a higher Pearson, and the others lower."
    sheet = Sheet([note])
    for entry in entries(study, table):
        shown, figures = entry.shown, entry.figures
        for key, (name, digits) in _MEASURES.items():
            sample, published = values(entry.runs, "isometry", key, 1), entry.published(key)
            shown |= {name: spread(sample, digits), f"{name}, published": as_printed(published)}
            figures |= moments(key, sample) | {f"{key}_published": published}
        test = values(entry.runs, "test", "p1_csls")
        sheet.add(shown | {"Test P@1": spread(test)}, figures | moments("test_p1_csls", test))
    return [sheet]
