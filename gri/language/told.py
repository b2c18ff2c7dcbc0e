"""The lemmas that people have told: in a dictionary's entries, and on an editor's sheet."""

from collections.abc import Sequence

from gri.data.vocabulary import Vocabulary
from gri.formats.entries import Entry, listed
from gri.lexicon.lexicon import Cell


def told_lemmas(
    entries: Sequence[Entry], cells: Sequence[Cell], vocabulary: Vocabulary
) -> dict[int, str]:
    """For some rows of the vocabulary, the lemma as the text spells it, if the text has it.

    Only an editor can file a dictionary's headword under another.
    """

    def spelt(word: str) -> str:
        row = vocabulary.find(word)
        return vocabulary.normalizer.spelling(word) if row is None else vocabulary[row]

    headwords = {spelt(entry.headword) for entry in entries}
    lemmas = {
        spelt(form): spelt(entry.headword)
        for entry in reversed(entries)
        for form in (*entry.variants, *entry.forms)
        if spelt(form) not in headwords
    }
    for cell in sorted(cells, key=lambda cell: cell.round):
        word = spelt(cell.word)
        if cell.is_reverse or cell.column not in ("headword", "forms"):
            continue
        lemma = spelt(cell.text) if cell.column == "headword" else word
        forms = [word] if cell.column == "headword" else list(map(spelt, listed([cell.text])))
        lemmas = {form: lemma if its == word else its for form, its in lemmas.items()}
        lemmas |= dict.fromkeys([*forms, lemma], lemma)
    rows = zip(map(vocabulary.find, lemmas), lemmas.values(), strict=True)
    return {row: lemma for row, lemma in rows if row is not None}
