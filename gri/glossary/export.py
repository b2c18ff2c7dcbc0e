"""From a run to a glossary's file, in order."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gri.core.console import stderr
from gri.core.errors import InputError
from gri.glossary.details import with_own_words, with_usage
from gri.glossary.entries import Entry, Glossary, ordered, translated
from gri.glossary.examples import aligned_examples, find_examples
from gri.glossary.headwords import Headword, Lemmas, all_headwords, chosen, with_lemmas
from gri.glossary.lemmas import read_lemmas
from gri.glossary.materials import Materials, fixed_phrases
from gri.glossary.options import ExportOptions
from gri.glossary.overwriting import SHEETS, GlossaryFile
from gri.glossary.writers.lift import write_lift
from gri.glossary.writers.page import write_html
from gri.glossary.writers.sheets import write_tsv, write_xlsx
from gri.glossary.writers.termbase import write_tbx
from gri.language.told import told_lemmas
from gri.runs.run import Run

log = logging.getLogger(__name__)


def export_glossary(options: ExportOptions) -> Path:
    out, run = options.out.expanduser(), Run(options.run)
    writers: dict[str, Callable[[Path, Glossary], None]] = {
        ".xlsx": write_xlsx,
        ".tsv": write_tsv,
        ".lift": partial(write_lift, originals=run.lift_files),
        ".tbx": write_tbx,
        ".html": write_html,
    }
    if not (write := writers.get(out.suffix.lower())):
        raise InputError(f"out= must end in one of {', '.join(writers)}", out)
    if options.min_score is not None and not run.calibrated:
        cause = "min_score= is a probability, and this run's scores only rank; give order=score"
        raise InputError(f"{cause}, or use experiment=best with more seed words", run.path)
    file = GlossaryFile(out, "export", run=run)
    file.check()
    glossary = make_glossary(run, options)
    with file.writing() as draft:
        write(draft, glossary)
    return out


def make_glossary(run: Run, options: ExportOptions) -> Glossary:
    made_of, suffix = Materials.of(run, options), options.out.suffix.lower()
    source, target = made_of.languages
    with stderr.status("Grouping the forms"):
        everything = _headwords(made_of, options, run)
    headwords = chosen(everything, options.headwords, options.phrases, options.seeds)
    if suffix == ".lift":  # the user's lexicon returns whole
        kept = {each.word for each in headwords}
        headwords = [each for each in everything if each.seeds or each.word in kept]
    if not headwords:
        raise InputError("every word is a seed or a form of one; seeds=true lists them", run.path)
    with stderr.status("Translating"):
        entries = translated(headwords, made_of.translator, options.alternatives)
    entries = _scoring(entries, headwords, options.min_score)
    if options.examples:
        with stderr.status("Finding examples"):
            entries = _with_examples(entries, made_of)
    entries = with_usage(entries, source, target)
    entries = with_own_words(entries, made_of.entries, made_of.cells, source.vocabulary.normalizer)
    if not run.calibrated:
        log.warning("This run's scores only rank; those of experiment=best are probabilities")
    log.info("%s entries", f"{len(entries):,}")
    named = (options.source_lang, options.target_lang)[:: -1 if options.reverse else 1]
    glossary = Glossary(
        entries,
        named[0] or source.vocabulary.normalizer.tag,
        named[1] or target.vocabulary.normalizer.tag,
        run.calibrated,
        run.verdicts.next_round,
        options.reverse,
        len(everything) - len(entries),
        (options.alphabet or "").replace(",", " ").split(),
    )
    order = options.order or ("content" if suffix in SHEETS else "alphabet")
    return replace(glossary, entries=ordered(entries, order, run.calibrated, glossary.alphabet))


def _headwords(made_of: Materials, options: ExportOptions, run: Run) -> list[Headword]:
    side, own, cells, seeds = made_of.side, made_of.entries, made_of.cells, made_of.seeds
    vocabulary, language = side.vocabulary, made_of.languages[0]
    normalize, table = vocabulary.normalizer, options.lemmas and options.lemmas.expanduser()
    lemmas = read_lemmas(table, vocabulary, options.lemmas_encoding) if table else {}
    lemmas |= {row: [lemma] for row, lemma in told_lemmas(own, cells, vocabulary).items()}
    # A variant, or a headword that was typed over, lives on in another's entry.
    gone = {normalize(each) for entry in own for each in entry.variants}
    gone -= {normalize(entry.headword) for entry in own}
    edited = {}
    for cell in sorted(cells, key=lambda cell: cell.round):
        word = cell.text if cell.column == "headword" else cell.word
        gone = (gone | {normalize(cell.word)}) - {normalize(word)}
        edited[normalize(word)] = word
    seeds, accepted = (
        tuple(pair for pair in pairs if normalize(pair[0]) not in gone)
        for pairs in (seeds, made_of.translator.lexicon.accepted)
    )
    phrases = fixed_phrases(language, run) if options.phrases else []
    cited = with_lemmas(Lemmas.of(language, seeds), lemmas, side)
    words = [word for key, word in edited.items() if key not in gone]
    return all_headwords(cited, side, seeds, accepted, lemmas, phrases, words)


def _scoring(
    entries: list[Entry], headwords: Sequence[Headword], least: float | None
) -> list[Entry]:
    if least is None:
        return entries
    kept = [
        entry
        for entry, headword in zip(entries, headwords, strict=True)
        if entry.given or headword.is_edited or (entry.score is not None and entry.score >= least)
    ]
    if not kept:
        highest = max(entry.score or 0 for entry in entries)
        raise InputError(f"min_score={least} leaves no entry; the highest score is {highest:.2f}")
    return kept


def _with_examples(entries: Sequence[Entry], made_of: Materials) -> list[Entry]:
    """Of the headword itself or, if the corpus lacks that, of its commonest form."""
    vocabularies = [language.vocabulary for language in made_of.languages]
    terms = [e.headword if e.headword in e.forms or not e.forms else e.forms[0] for e in entries]
    pairs = list(zip(terms, (entry.translation for entry in entries), strict=True))
    aligned = aligned_examples(pairs, made_of.lines, *vocabularies)
    others = [pair for pair in pairs if pair not in aligned]
    ours, theirs = (
        find_examples([pair[n] for pair in others], text.blocks(), vocabularies[n]) if text else {}
        for n, text in enumerate(made_of.texts)
    )
    found = [
        aligned.get(pair) or (ours.get(pair[0], ""), theirs.get(pair[1], "")) for pair in pairs
    ]
    return [
        replace(entry, example=one, target_example=other, are_aligned=pair in aligned)
        for entry, pair, (one, other) in zip(entries, pairs, found, strict=True)
    ]
