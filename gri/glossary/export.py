"""From a run to a glossary's file, in order."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.vocabulary import Vocabulary
from gri.glossary.entries import Entry, Glossary, ordered, translated
from gri.glossary.examples import find_examples
from gri.glossary.headwords import Lemmas, all_headwords, chosen, with_lemmas
from gri.glossary.lemmas import lemmas_of_entries, read_lemmas
from gri.glossary.materials import Text, find_text, fixed_phrases, with_counts
from gri.glossary.options import ExportOptions
from gri.glossary.overwriting import GlossaryFile
from gri.glossary.writers.page import write_html
from gri.glossary.writers.sheets import write_tsv, write_xlsx
from gri.glossary.writers.termbase import write_tbx
from gri.runs.run import Run

log = logging.getLogger(__name__)

WRITERS: dict[str, Callable[[Path, Glossary], None]] = {
    ".xlsx": write_xlsx,
    ".tsv": write_tsv,
    ".tbx": write_tbx,
    ".html": write_html,
}
SIDES = "source", "target"


def export_glossary(options: ExportOptions) -> Path:
    out, run = options.out.expanduser(), Run(options.run)
    if not (write := WRITERS.get(out.suffix.lower())):
        raise InputError(f"out= must end in one of {', '.join(WRITERS)}", out)
    if options.min_score is not None and not run.calibrated:
        cause = "min_score= is a probability, and this run's scores only rank; give order=score"
        raise InputError(f"{cause}, or use experiment=best with 100 seed words or more", run.path)
    file = GlossaryFile(out, "export", run=run)
    file.check()
    glossary = make_glossary(run, options)
    with file.writing() as draft:
        write(draft, glossary)
    return out


def make_glossary(run: Run, options: ExportOptions) -> Glossary:
    source, target, splits = run.trained.source, run.trained.target, run.trained.splits
    seeds = splits.vouched(splits.train.pairs + splits.set_aside)
    table = options.lemmas and options.lemmas.expanduser()
    lemmas = lemmas_of_entries(own := splits.entries, source.vocabulary)
    lemmas |= read_lemmas(table, source.vocabulary, options.lemmas_encoding) if table else {}
    variants = {each for entry in own for each in entry.variants}
    variants -= {entry.headword for entry in own}
    seeds = tuple(pair for pair in seeds if pair[0] not in variants)
    source_text, target_text = (find_text(run, f"{side}_text", options) for side in SIDES)
    source = with_counts(source, source_text)

    with stderr.status("Grouping the forms"):
        language = run.language("source")
        phrases = fixed_phrases(language, run) if options.phrases else []
        cited = with_lemmas(Lemmas.of(language, seeds), lemmas, source)
        headwords = all_headwords(cited, source, seeds, run.verdicts.accepted, lemmas, phrases)
        headwords = chosen(headwords, options.headwords, options.phrases, options.seeds)
    if not headwords:
        raise InputError("every word is a seed or a form of one; seeds=true lists them", run.path)
    with stderr.status("Translating"):
        entries = translated(headwords, run.translator, options.alternatives)
    entries = ordered(_scoring(entries, options.min_score), options.order, run.calibrated)
    if options.examples:
        with stderr.status("Finding examples"):
            if source_text:
                entries = _with_examples(entries, source_text, source.vocabulary)
            if target_text:
                entries = _with_target_examples(entries, target_text, target.vocabulary)
    if not run.calibrated:
        log.warning("This run's scores only rank; those of experiment=best are probabilities")
    log.info("%s entries", f"{len(entries):,}")
    return Glossary(
        entries,
        options.source_lang or source.vocabulary.normalizer.tag,
        options.target_lang or target.vocabulary.normalizer.tag,
        run.calibrated,
    )


def _scoring(entries: Sequence[Entry], least: float | None) -> Sequence[Entry]:
    if least is None:
        return entries
    kept = [e for e in entries if e.given or (e.score is not None and e.score >= least)]
    if not kept:
        highest = max(entry.score or 0 for entry in entries)
        raise InputError(f"min_score={least} leaves no entry; the highest score is {highest:.2f}")
    return kept


def _with_examples(entries: Sequence[Entry], text: Text, words: Vocabulary) -> list[Entry]:
    """Of the headword itself or, if the corpus lacks that, of its commonest form."""
    terms = [e.headword if e.headword in e.forms or not e.forms else e.forms[0] for e in entries]
    found = find_examples(terms, text.blocks(), words)
    return [replace(e, example=found.get(term, "")) for e, term in zip(entries, terms, strict=True)]


def _with_target_examples(entries: Sequence[Entry], text: Text, words: Vocabulary) -> list[Entry]:
    found = find_examples([entry.translation for entry in entries], text.blocks(), words)
    return [replace(entry, target_example=found.get(entry.translation, "")) for entry in entries]
