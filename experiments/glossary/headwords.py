"""How many of a glossary's headwords are lemmas, by a table that the export was not given."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from zlib import crc32

import pandas as pd
from pydantic import PositiveInt

import gri
from experiments.script import run_script
from gri.commands.command import Command
from gri.commands.system.overrides import quote
from gri.core.options import Options
from gri.formats.tables import read_table
from gri.glossary.lemmas import read_lemmas

Part = Literal["dev", "test", "all"]


class Headwords(Options):
    """usage: python -m experiments.glossary.headwords run=FOLDER table=FILE

    Export a run's headwords, and score those that a form-lemma table knows. A lemma's checksum puts
    it in dev or in test. Beside them stand the most frequent words that are not seeds.
    """

    run: Path
    """the folder of a finished run"""
    table: Path
    """forms and their lemmas"""
    headwords: PositiveInt = 2000
    parts: list[Part] = ["dev", "test", "all"]  # noqa: RUF012


@dataclass(frozen=True)
class Gold:
    lemmas: Mapping[str, Sequence[str]]  # of each form; a lemma's is itself
    new: Sequence[str]  # the lemmas that have no form among the seeds, the most frequent first

    def scores(self, entries: Mapping[str, Sequence[str]], part: Part) -> dict[str, float]:
        """Of headwords with their forms. One that has two lemmas is an entry of each."""
        is_in = in_part(part)
        known = [word for word in entries if word in self.lemmas and is_in(self.lemmas[word][0])]
        counts = Counter(lemma for word in entries for lemma in self.lemmas.get(word, ()))
        own_forms = [
            not set(self.lemmas[form]).isdisjoint(self.lemmas[word])
            for word in known
            for form in entries[word]
            if form != word and form in self.lemmas
        ]
        wanted = filter(is_in, self.new[: len(entries) // 4])
        return {
            "known": len(known),
            "are lemmas": _percent([word in self.lemmas[word] for word in known]),
            "at most 2 entries": _percent([n <= 2 for lemma, n in counts.items() if is_in(lemma)]),
            "forms right": _percent(own_forms),
            "frequent lemmas found": _percent([lemma in entries for lemma in wanted]),
        }


def in_part(part: Part) -> Callable[[str], bool]:
    return lambda lemma: part in ("all", ("dev", "test")[crc32(lemma.encode()) % 2])


def _percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else float("nan")


def read_gold(run: Path, table: Path) -> tuple[Gold, list[str]]:
    """With the words that are not seeds, the most frequent first."""
    opened = gri.load(run)
    source, seeds = opened.trained.source, opened.known_pairs
    words, lemmas = source.vocabulary, read_lemmas(table, source.vocabulary)
    seeded = {words.find(word) for word, _ in seeds}
    taken = {lemma for row, each in lemmas.items() if row in seeded for lemma in each}
    totals = Counter[str]()
    for row, (lemma, *others) in lemmas.items():
        if not others and lemma not in taken:
            totals[lemma] += 1 if source.counts is None else source.counts[row]
    gold = Gold({words[row]: each for row, each in lemmas.items()}, [*dict(totals.most_common())])
    return gold, [word for row, word in enumerate(words) if row not in seeded]


def measure(options: Headwords) -> None:
    gold, rows = read_gold(options.run, options.table)
    with TemporaryDirectory() as folder:
        keys = f"run={quote(str(options.run))}", f"headwords={options.headwords}", "examples=false"
        sheet = read_table(gri.export(*keys, f"out={folder}/glossary.tsv"), ["headword", "forms"])
    lists: dict[str, Mapping[str, Sequence[str]]] = {
        "lexicon rows": dict.fromkeys(rows[: options.headwords], ()),
        "headwords": dict(zip(sheet["headword"], sheet["forms"].str.split("; "), strict=True)),
    }
    scores = {
        (name, part): gold.scores(lists[name], part) for name in lists for part in options.parts
    }
    print(pd.DataFrame(scores).T.round(1).to_string())


if __name__ == "__main__":
    run_script(Command("headwords", Headwords, measure))
