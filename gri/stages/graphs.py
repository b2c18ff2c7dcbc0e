"""The graph through which the loss pulls, and the convolution of the trained vectors."""

import logging
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn

from gri.core.arrays import as_tensor
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.data.withholding import FEWEST_WITHHELD
from gri.geometry.normalize import unit_center_unit
from gri.graph.attention import Pooling
from gri.graph.forms import GraphForm
from gri.graph.similarity import Graph
from gri.isomorphism.pulling import pulled
from gri.language.language import Language
from gri.mapping.self_learning import FREQUENT, confident_pairs
from gri.mapping.unseen_seeds import train_on_unseen
from gri.runs.trained import Trained

log = logging.getLogger(__name__)

Teacher = Callable[[nn.Module, nn.Module, float], None]  # trains both sides, at a rate


def dictionary_graph(
    form: GraphForm, source: Vocabulary, meanings: Vectors, splits: Splits, seeds: Dictionary
) -> Graph:
    """The seeds, joined where the `meanings` of their translations are alike."""
    return form.during_training(source, replace(splits, train=seeds), meanings)


@torch.no_grad()
def convolve(
    form: GraphForm,
    convolution: nn.Module,
    trained: Trained,
    languages: tuple[Language, Language] | None,
    graph: Graph,
    seen: Dictionary,
    unseen: Dictionary,
    device: torch.device,
) -> tuple[Vectors, Vectors, Graph]:
    """Both sides' vectors as they are to be mapped, and the graph that the source is taken over."""
    source, target = trained.source.vectors.to(device), trained.target.vectors.to(device)
    if form.output == "plain":
        return source, target, graph
    known, new = (x.rows(source.vocabulary, target.vocabulary).to(device) for x in (seen, unseen))
    seeds, rows = torch.cat([known, new]), form.source_rows(source)
    teach = _teacher(form, (len(rows), len(target.vocabulary)), known, new)

    if form.stems:
        assert languages
        pooling, goals = _attended(form, languages, rows, target, seeds, teach)
        shown = pooling.graph()
        graph = shown.scaled(form.source_weight).to(device)
    else:
        pooling, goals = None, form.smoothed_target(target)
        graph = (shown := form.after_training(source, graph)).to(device)
    if form.target_weight:
        target = Vectors(target.vocabulary, goals)
    goals = unit_center_unit(goals)

    def pooled(rows: Tensor) -> Tensor:
        return unit_center_unit(pooling(rows)) if pooling else rows

    def output(rows: Tensor) -> Tensor:
        rows = pooled(rows)
        return graph.smoothed(rows) if form.output == "smoothed" else convolution(rows, graph)

    # Weights that were fitted to the seeds' graph serve no other word, so they mostly start anew.
    if (weights := trained.source.convolution) and not (form.rounds or form.withheld_words):
        convolution.load_state_dict({name: as_tensor(each) for name, each in weights.items()})
    convolution.to(device).eval()
    if form.output == "convolved":
        convolved = _Convolved(convolution, pooled(rows), graph)
        teach(convolved, _fixed(goals), form.lr)
    if form.rounds:
        before = Vectors(source.vocabulary, output(rows))
        induced = confident_pairs(before, target, seeds, form.rounds, form.induced_share)
        rows = unit_center_unit(pulled(rows, output, goals, seeds, induced, form.pull))
    return Vectors(source.vocabulary, output(rows)), target, shown


def _teacher(form: GraphForm, sizes: tuple[int, int], seen: Tensor, unseen: Tensor) -> Teacher:
    unseen = unseen[unseen[:, 1] < FREQUENT]
    can_learn = len(seen) and len(unseen[:, 0].unique()) >= FEWEST_WITHHELD
    if form.withheld_words and not can_learn:
        log.info("Too few seeds were kept from the loss, so the graph's weights are not trained")

    def teach(source: nn.Module, target: nn.Module, lr: float) -> None:
        if can_learn and lr:
            train_on_unseen(source, target, sizes, seen, unseen, form.steps, lr)

    return teach


def _attended(
    form: GraphForm,
    languages: tuple[Language, Language],
    rows: Tensor,
    target: Vectors,
    seeds: Tensor,
    teach: Teacher,
) -> tuple[Pooling, Tensor]:
    """The source's attention, and the target's rows under its own. They are learnt together."""
    ours, goals = form.source_attention(languages[0], rows, seeds), unit_center_unit(target.matrix)
    theirs = form.target_attention(languages[1], goals) if form.target_weight else None
    teach(ours, theirs or _fixed(goals), form.attention_lr)
    return ours.fixed(), theirs.fixed()(goals) if theirs else goals


def _fixed(rows: Tensor) -> nn.Module:
    return nn.Embedding.from_pretrained(rows).to(rows.device)


class _Convolved(nn.Module):
    """Some words' convolved rows, over their own edges alone: a second hop is nearly all words."""

    def __init__(self, convolution: nn.Module, rows: Tensor, graph: Graph) -> None:
        super().__init__()
        self.convolution, self.rows, self.graph = convolution, rows, graph

    def forward(self, words: Tensor) -> Tensor:
        part, places = self.graph.around(words)
        return self.convolution(self.rows[part.words], part)[places]
