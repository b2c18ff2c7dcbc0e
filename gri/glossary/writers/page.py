"""One self-contained HTML dictionary, which searches both ways as you type, and prints."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import regex
from markupsafe import Markup

from gri.core.files import write_text
from gri.core.pages import inline_script, render
from gri.core.printable import printable
from gri.glossary.entries import GENERATOR, Entry, Glossary
from gri.text.alphabet import Alphabet
from gri.text.languages import is_known, name_of

MOST_LETTERS = 60  # that begin a page each; a syllabary or ideographs would waste the paper
# In a script that is written without spaces, a word may end anywhere.
_LETTER = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_IS_LETTER = regex.compile(_LETTER, regex.V1)

Item = TypeVar("Item")


def write_html(path: Path, glossary: Glossary) -> None:
    alphabet, words = glossary.alphabet, [entry.headword for entry in glossary.entries]
    is_alphabetical = words == sorted(words, key=alphabet.key)
    letters = _by_letter(glossary.entries, words, alphabet) if is_alphabetical else []
    page = render(
        "gri.glossary",
        "dictionary.html",
        glossary=glossary,
        letters=letters if 0 < len(letters) <= MOST_LETTERS else [("", glossary.entries)],
        index=_index(glossary),
        marked=marked,
        in_css=lambda text: "".join(f"\\{ord(sign):06x}" for sign in text),
        generator=GENERATOR,
        source=_name(glossary.source_lang) or "Source",
        target=_name(glossary.target_lang) or "Target",
        **inline_script("gri.glossary", "search.js"),
    )
    write_text(path, printable(page))


def marked(sentence: str, words: Iterable[str]) -> Markup:
    """With each of the words in bold.

    >>> str(marked("Cats & a cat, not catnip.", ["cat", "cats"]))
    '<b>Cats</b> &amp; a <b>cat</b>, not catnip.'
    """
    lowered, spans = "".join(sign.lower()[0] for sign in sentence), {}
    for word in sorted(filter(None, map(str.lower, words)), key=len):
        end = 0
        while (start := lowered.find(word, end)) >= 0:
            end = start + len(word)
            if not _IS_LETTER.search(sentence[max(start - 1, 0) : start] + sentence[end : end + 1]):
                spans[start] = end
    text, done = Markup(), 0
    for start, end in sorted(spans.items()):
        if start >= done:
            text += sentence[done:start] + Markup("<b>%s</b>") % sentence[start:end]
            done = end
    return text + sentence[done:]


def _by_letter(
    items: Sequence[Item], words: Sequence[str], alphabet: Alphabet
) -> list[tuple[str, Sequence[Item]]]:
    groups = groupby(zip(alphabet.initials(words), items, strict=True), key=lambda each: each[0])
    return [(letter, [item for _, item in group]) for letter, group in groups]


def _index(glossary: Glossary) -> list[tuple[str, Sequence[tuple[str, list[Entry]]]]]:
    """From each translation to its headwords, a person's before the guessed."""
    found: dict[str, list[Entry]] = {}
    for entry in sorted(glossary.entries, key=lambda each: (not each.given, -(each.score or 0))):
        for translation in filter(None, entry.given or [entry.translation]):
            found.setdefault(translation, []).append(entry)
    words = sorted(found, key=(alphabet := Alphabet(glossary.target_lang)).key)
    return _by_letter([(word, found[word]) for word in words], words, alphabet)


def _name(lang: str | None) -> str | None:
    return name_of(lang) if lang and is_known(lang) else None
