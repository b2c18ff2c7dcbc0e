"""All that an entry has besides its translations: from the corpora, and then from people."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from gri.formats import entries as own
from gri.formats.entries import distinct, listed
from gri.glossary.entries import Entry
from gri.language.language import Language
from gri.language.phrases import FUNCTION_CONTENT
from gri.lexicon.lexicon import Cell
from gri.lexicon.sheets import DETAILS, KNOWN
from gri.text.normalizer import Normalizer

NAME = 0.8  # the share of its occurrences inside a sentence that have a capital
TARGET_FORMS = 8  # of each translation


def with_usage(entries: Sequence[Entry], source: Language, target: Language) -> list[Entry]:
    """Names get their capitals, unless a person has spelt them."""
    lemmas, forms = target.morphology.lemmas, dict[int, list[str]]()
    for word, lemma in zip(target.vocabulary, lemmas.tolist(), strict=True):
        forms.setdefault(lemma, []).append(word)

    def amended(entry: Entry) -> Entry:
        rows = target.vocabulary.rows(entry.given or [entry.translation])
        related = (
            word for lemma in lemmas[rows[rows >= 0]] for word in forms[lemma][:TARGET_FORMS]
        )
        row = source.vocabulary.find(entry.headword)
        return replace(
            entry,
            headword=entry.headword if entry.given else _as_written(entry.headword, source),
            translation=entry.translation
            if entry.given
            else _as_written(entry.translation, target),
            alternatives=tuple(_as_written(each, target) for each in entry.alternatives),
            target_forms=distinct(related),
            is_function_word=bool(
                row is not None and source.phrases.content[row] < FUNCTION_CONTENT
            ),
        )

    return list(map(amended, entries))


def _as_written(word: str, language: Language) -> str:
    row, rules = language.vocabulary.find(word), language.vocabulary.normalizer
    if row is None or np.asarray(language.cooccurrence.capitals)[row] < NAME:
        return word
    capitals = word[:1].title() + word[1:], f"İ{word[1:]}"
    return next((each for each in capitals if rules.spelling(each) == rules.spelling(word)), word)


def with_own_words(
    entries: Sequence[Entry],
    originals: Iterable[own.Entry],
    cells: Iterable[Cell],
    rules: Normalizer,
) -> list[Entry]:
    """What the user's dictionaries say of each headword, and over that, what editors have typed."""
    said, typed = dict[str, list[own.Entry]](), dict[str, dict[str, str]]()
    for each in originals:
        said.setdefault(rules(each.headword), []).append(each)
    for cell in sorted(cells, key=lambda cell: (cell.round, cell.column != "headword")):
        key = rules(cell.word)
        if cell.column == "headword" and (new := rules(cell.text)) != key:
            said[new] = [*said.get(new, ()), *said.pop(key, ())]
            typed[new] = typed.pop(key, {}) | typed.get(new, {})
            key = new
        typed.setdefault(key, {})[cell.column] = cell.text
    keys = rules.each([entry.headword for entry in entries])
    return [
        _edited(_as_given(entry, said.get(key, ())), typed.get(key, {}))
        for entry, key in zip(entries, keys, strict=True)
    ]


def _as_given(entry: Entry, originals: Sequence[own.Entry]) -> Entry:
    if not originals:
        return entry
    senses = [sense for each in originals for sense in each.senses]
    examples = [example for sense in senses for example in sense.examples]
    columns: dict[str, list[str]] = {"definition": []}
    columns["definition"] += (s.definition for s in senses if s.definition not in s.translations)
    for name, text in (field for each in originals for field in each.fields):
        columns.setdefault(f"own {name}" if name.casefold() in KNOWN else name, []).append(text)
    told = distinct(form for each in originals for form in (*each.variants, *each.forms))
    entry = replace(
        entry,
        part_of_speech=", ".join(distinct(sense.part_of_speech for sense in senses)),
        note=_joined(chain(*(each.notes for each in originals), *(each.notes for each in senses))),
        columns={name: text for name, texts in columns.items() if (text := _joined(texts))},
        forms=distinct([*told, *entry.forms]),
        told_forms=told,
        originals=tuple(originals),
    )
    if not examples:
        return entry
    ours, theirs = map(_joined, zip(*examples, strict=True))
    return replace(entry, example=ours, target_example=theirs, are_aligned=bool(theirs))


def _edited(entry: Entry, typed: dict[str, str]) -> Entry:
    if not typed:
        return entry
    if "forms" in typed:
        entry = replace(entry, forms=(forms := listed([typed["forms"]])), told_forms=forms)
    texts = {
        name: typed[name] for name in ("headword", *DETAILS) if name in typed.keys() - {"forms"}
    }
    columns = {**entry.columns, **{name: text for name, text in typed.items() if name not in KNOWN}}
    are_aligned = entry.are_aligned and not texts.keys() & {"example", "target_example"}
    return replace(entry, **texts, columns=columns, are_aligned=are_aligned, is_edited=True)  # type: ignore[arg-type]


def _joined(texts: Iterable[str]) -> str:
    return " | ".join(distinct(texts))
