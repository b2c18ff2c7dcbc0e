"""The keys of `gri export`."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from gri.core.options import Options, Verbatim
from gri.text.languages import LanguageTag

Order = Literal["content", "frequency", "doubt", "score", "alphabet"]


class ExportOptions(Options):
    """usage: gri export run=FOLDER out=FILE [headwords=2000]

    Write a glossary with an entry for each headword: its translation, score, alternatives, count,
    forms, and a sentence from each corpus. An editor fills in the sheet's verdict (yes or no) or
    correction, or types over any cell, and `gri map run= corrections=` learns from that.

      gri export run=runs/uk headwords=500 order=doubt out=glossary.xlsx
      gri export run=runs/uk seeds=true min_score=0.8 out=dictionary.html
    """

    run: Path
    """the folder of a finished run"""
    out: Path
    """.xlsx or .tsv for an editor, .lift for FieldWorks, .tbx for CAT tools, or .html to read"""
    reverse: bool = False
    """the headwords are of the target language"""
    headwords: PositiveInt = 2000
    """how many, the most frequent; those that an editor has worked on are never left out"""
    phrases: NonNegativeInt = 0
    """how many of the corpus's fixed phrases to add, the most frequent; needs experiment=best"""
    order: Order | None = None
    """content (frequency, with function words last) for a sheet, and else alphabet; doubt starts
    with frequent words whose translation may go either way"""
    alphabet: Verbatim | None = None
    """the headwords' letters in order, between spaces; by default those of their language"""
    seeds: bool = False
    """also list the words of the seed dictionary, as LIFT always does"""
    min_score: float | None = None
    """drop the entries whose translation is less probable; needs experiment=best"""
    alternatives: NonNegativeInt = 4
    """further translations in each entry, at most"""
    lemmas: Path | None = None
    """a table of forms and their lemmas; the forms of other words are learnt from the corpus"""
    lemmas_encoding: str | None = None
    """of that table, if not UTF-8"""
    examples: bool = True
    """read the corpora for a sentence with each headword, and one with its translation"""
    source_text: Path | None = None
    """the source corpus, if it has moved, or to take the sentences from another"""
    target_text: Path | None = None
    """the same, for the target"""
    encoding: str | None = None
    """of the corpora that are named here; by default the run's"""
    source_lang: LanguageTag | None = None
    """the language code that TBX and HTML give the headwords; by default the run's"""
    target_lang: LanguageTag | None = None
    """the same, for the translations"""
