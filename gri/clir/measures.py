"""trec_eval's measures of one topic, under its names."""

from collections.abc import Mapping

import numpy as np

RECALL_LEVELS = {f"iprec_at_recall_{tenths / 10:.2f}": tenths / 10 for tenths in range(11)}
_CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
_SUCCESS_CUTOFFS = (1, 5, 10)
_SMOOTHING = 1e-5  # of infAP's estimate of the share that is relevant


def measure(
    hits: Mapping[str, float], grades: Mapping[str, int], min_grade: int, extended: bool = False
) -> dict[str, float]:
    """A negative grade marks a document that was pooled, but not judged.

    >>> measure({"a": 2.0, "b": 1.0}, {"b": 1, "c": 1}, 1)["map"]
    0.25
    """
    # trec_eval holds scores in single precision, and gives a tie to the greater id.
    with np.errstate(over="ignore"):
        scores = np.array(list(hits.values()), dtype=np.float32).tolist()
    ranking = [name for _, name in sorted(zip(scores, hits, strict=True), reverse=True)]
    found = np.array([grades.get(name, np.nan) for name in ranking], dtype=float)  # by rank
    judged = np.array(list(grades.values()), dtype=float)
    is_right, is_wrong = found >= min_grade, (found >= 0) & (found < min_grade)
    relevant = int((judged >= min_grade).sum())
    irrelevant = int((judged >= 0).sum()) - relevant

    ranks = np.flatnonzero(is_right) + 1  # of the relevant documents that were found
    precisions = np.arange(1, len(ranks) + 1) / ranks
    wrong_above = is_wrong.cumsum()[is_right]
    total = max(relevant, 1)
    values = {
        "num_ret": len(ranking),
        "num_rel": relevant,
        "num_rel_ret": len(ranks),
        "map": precisions.sum() / total,
        "Rprec": (ranks <= relevant).sum() / total,
        "bpref": (1 - wrong_above.clip(max=total) / max(min(irrelevant, total), 1)).sum() / total,
        "recip_rank": 1 / ranks[0] if len(ranks) else 0,
        **{
            name: precisions[max(int(level * relevant + 0.9) - 1, 0) :].max(initial=0)
            for name, level in RECALL_LEVELS.items()
        },
        **{f"P_{k}": (ranks <= k).sum() / k for k in _CUTOFFS},
    }
    if extended:
        pooled_above = (~np.isnan(found)).cumsum()[is_right] - 1
        right_above = np.arange(len(ranks))
        share = (right_above + _SMOOTHING) / (right_above + wrong_above + 2 * _SMOOTHING)
        precision, recall = len(ranks) / max(len(ranking), 1), len(ranks) / total
        values |= {
            **{f"recall_{k}": (ranks <= k).sum() / total for k in _CUTOFFS},
            "infAP": ((1 + pooled_above * share) / ranks).sum() / total,
            "ndcg": _ndcg(found, judged, None),
            **{f"ndcg_cut_{k}": _ndcg(found, judged, k) for k in _CUTOFFS},
            **{f"map_cut_{k}": precisions[ranks <= k].sum() / total for k in _CUTOFFS},
            **{f"success_{k}": (ranks <= k).any() for k in _SUCCESS_CUTOFFS},
            "set_P": precision,
            "set_relative_P": max(precision, recall),
            "set_recall": recall,
            "set_map": precision * recall,
            "set_F": 2 * precision * recall / (precision + recall) if len(ranks) else 0,
        }
    return {name: float(value) for name, value in values.items()}


def _ndcg(found: np.ndarray, judged: np.ndarray, depth: int | None) -> float:
    def discounted(grades: np.ndarray) -> float:
        gains = np.where(grades > 0, grades, 0)[:depth]
        return float(gains @ (1 / np.log2(np.arange(len(gains)) + 2)))

    ideal = discounted(np.sort(judged)[::-1])
    return discounted(found) / ideal if ideal else 0
