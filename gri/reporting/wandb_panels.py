"""What a finished run shows in wandb: its scores, translations, errors, spectra and lexicon."""

from collections.abc import Sequence

import wandb

from gri.evaluation.errors import analyze
from gri.evaluation.scores import Outcome
from gri.induction.space import SharedSpace
from gri.isomorphism.measures import laplacian_spectrum
from gri.runs.identity import flatten
from gri.runs.run import Run

_SHOWN = 5  # candidates for each word
_ROWS = 10_000  # the most that wandb shows of a table


def publish(run: Run, service: wandb.Run) -> wandb.Artifact:
    """Returns the lexicon's artifact, which may still be on its way."""
    panels: dict[str, object] = {}
    for split, outcomes in run.outcomes.items():
        panels[f"translations/{split}"] = _translations(outcomes)
        panels[f"errors/{split}"] = _errors(outcomes, run.translator.space)
    if run.metrics["isometry"]:
        spectra = [laplacian_spectrum(rows).tolist() for rows in run.seed_vectors]
        panels["spectra"] = wandb.plot.line_series(
            list(range(len(spectra[0]))), spectra, ["source", "target"], "Laplacian spectra", "rank"
        )
    service.log(panels)
    # These replace the curves' last values, which are estimates made before the graph.
    scores = {key.replace(".", "/"): value for key, value in flatten(run.metrics).items()}
    service.summary.update(scores)

    lexicon = wandb.Artifact(f"lexicon-{service.id}", type="lexicon")
    lexicon.add_file(str(run.path / "lexicon.tsv"), policy="immutable", skip_cache=True)  # no copy
    return service.log_artifact(lexicon)


def _translations(outcomes: Sequence[Outcome]) -> wandb.Table:
    rows = [
        [
            each.word,
            ", ".join(word for word, _ in each.candidates[:_SHOWN]),
            ", ".join(each.gold),
            each.rank,
            each.covered,
        ]
        for each in outcomes[:_ROWS]
    ]
    return wandb.Table(["word", "translations", "gold", "rank", "covered"], rows)


def _errors(outcomes: Sequence[Outcome], space: SharedSpace) -> wandb.Table:
    table = analyze(outcomes, space)
    wrong = table[~table["right"]].drop(columns="right").head(_ROWS).astype(object)
    return wandb.Table(list(wrong.columns), wrong.where(wrong.notna(), None).to_numpy().tolist())
