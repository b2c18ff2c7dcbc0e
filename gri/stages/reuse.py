"""What `gri map` starts from: two vector files, or another run."""

from dataclasses import replace
from pathlib import Path

from gri.core.errors import InputError
from gri.data.coverage import check_coverage
from gri.data.parallel.links import with_links
from gri.data.parallel.text import ParallelText
from gri.data.sources import rules_of
from gri.data.task import tokenizer_for
from gri.runs import upgrade
from gri.runs.description import input_files
from gri.runs.inputs import read_dictionaries, read_vector_files
from gri.runs.lineage import parent_config
from gri.runs.run import run_beside
from gri.runs.settings import MapSettings
from gri.runs.trained import Trained
from gri.stages.plan import RunPlan


def read_trained(plan: RunPlan[MapSettings]) -> Trained:
    files, settings = input_files(plan.config), plan.settings
    if not settings.run:
        for side in ("source",) if settings.hold_target else ("source", "target"):
            _refuse_mapped(files[side])
        rules = rules_of(plan.config["data"], settings.normalization)
        return Trained(*read_vector_files(files, rules, settings))
    run = settings.run.expanduser()
    trained = upgrade.open_trained(run, parent_config(run), plan.config)
    if plan.config["new_dictionaries"]:
        source, target = trained.source.vocabulary, trained.target.vocabulary
        rules = source.normalizer, target.normalizer
        langs = source.normalizer.lang, target.normalizer.lang
        trained = trained.with_dictionaries(read_dictionaries(files, rules, settings))
        check_coverage(trained.splits, source, target)
        if parallel := ParallelText.named_in(files, langs, settings.encoding):
            tokenizers = [tokenizer_for(plan.config.get("tokenizer", "words"), x) for x in langs]
            splits = with_links(trained.splits, parallel, source, target, tokenizers)
            trained = replace(trained, splits=splits)
    return trained


def _refuse_mapped(path: Path) -> None:
    """The scores would be those of two mappings, of which the first may have known the answers."""
    if not (run := run_beside(path, "source.vec", "target.vec")):
        return
    if path.resolve().name == "source.vec" or not run.config.get("hold_target"):
        advice = f"`gri map run={path.parent}` starts from the unmapped vectors"
        raise InputError(f"these vectors are already mapped; {advice}", path)
