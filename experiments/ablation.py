"""What each part of `experiment=best` is worth, on dictionaries that its run has not seen."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from experiments.script import run_script
from gri.commands.system import Command
from gri.core.options import Options
from gri.data.dictionary import read_dictionary
from gri.evaluation.scores import calibration_error, outcomes_of, summarize
from gri.induction.editing.evidence import for_reranker
from gri.induction.editing.examples import Examples
from gri.induction.knowledge.precedents import Pair
from gri.induction.reranked import RerankingTranslator
from gri.induction.reranking import Reranking
from gri.induction.retrieval import Evidence, Translator
from gri.induction.shortlist import Shortlister
from gri.mapping.vecmap import supervised
from gri.runs.derived.trained import Trained
from gri.runs.folder import RunFolder

ESSENTIAL = "word", "encoder"  # groups that are not tried without


class Ablation(Options):
    """usage: python -m experiments.ablation run=FOLDER 'dictionaries=[FILE,FILE]'

    Print a CSV row for each part that is left out. The withheld seeds never join the others.
    """

    run: Path
    """a run of experiment=best with the default retrieval"""
    dictionaries: list[Path]
    """dev sets"""


class Ablated(Reranking):
    """The variants share what they can, so that each costs only a reranker."""

    def variants(self, evidence: Evidence) -> Iterator[tuple[str, Translator]]:
        examples = Examples.of(for_reranker(evidence))

        def reranked(shortlister: Shortlister) -> RerankingTranslator:
            return examples.fit(shortlister, self.reranker, self.seed).translator

        learn, seeds = self._learner(evidence), [Pair(*pair) for pair in evidence.seeds.pairs]
        first = examples.fit(learn(seeds), self.reranker, self.seed)
        yield "feedback", first.translator
        whole = learn(seeds + self._induce(first))
        yield "nothing", (full := reranked(whole))
        yield "citation", RerankingTranslator(whole, replace(full.reranker, citation=0))
        for name in (name for name in whole.groups if name not in ESSENTIAL):
            others = {other: group for other, group in whole.groups.items() if other != name}
            yield f"features.{name}", reranked(replace(whole, groups=others))
        without = replace(self, meaning=None)._learner(evidence)(seeds)
        yield "feedback and meaning", reranked(without)


def ablate(options: Ablation) -> None:
    trained, retrieval = Trained.open(RunFolder(options.run).embeddings), Ablated()
    source, target = trained.source, trained.target
    seeds = retrieval.withhold(trained.splits.train)
    vectors = source.vectors, target.vectors
    evidence = Evidence(*vectors, supervised, *seeds, source.ngrams, (source, target))
    langs = source.vocabulary.normalizer.lang, target.vocabulary.normalizer.lang
    golds = {path.stem: read_dictionary(path, None, None, *langs) for path in options.dictionaries}
    for place, (name, translator) in enumerate(retrieval.variants(evidence)):
        row: dict[str, str | float] = {"without": name}
        for stem, gold in golds.items():
            outcomes = outcomes_of(translator, gold)
            row[f"{stem} p1_all"] = summarize(outcomes)["p1_all"]
            row[f"{stem} calibration_error"] = calibration_error(outcomes)
        pd.DataFrame([row]).round(4).to_csv(sys.stdout, header=not place, index=False)


if __name__ == "__main__":
    run_script(Command("ablation", Ablation, ablate))
