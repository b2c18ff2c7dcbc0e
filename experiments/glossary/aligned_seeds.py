"""How many of the seeds from aligned lines a dictionary confirms."""

from itertools import chain
from pathlib import Path

from experiments.script import run_script
from gri.commands.command import Command
from gri.core.files import read_lines
from gri.core.options import Options
from gri.data.dictionary import read_dictionary
from gri.data.parallel.links import links_of
from gri.data.parallel.text import words_of
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import Normalizer


class AlignedSeeds(Options):
    """usage: python -m experiments.glossary.aligned_seeds ntrex=FOLDER muse=FOLDER

    Align NTREX's sentences with their English, and judge the pairs whose word MUSE lists.
    """

    ntrex: Path
    """a folder with docs.LANG.tsv, an id and a sentence a line"""
    muse: Path
    """a folder with LANG-en.txt"""
    langs: list[str] = ["uk", "ta", "ja", "bn"]  # noqa: RUF012
    """the source languages"""


def sentences(folder: Path, lang: str) -> list[list[str]]:
    lines = [line.partition("\t")[2] for _, line in read_lines(folder / f"docs.{lang}.tsv")]
    return words_of(lines, Vocabulary([], Normalizer(lang)))


def judge(options: AlignedSeeds) -> None:
    english = sentences(options.ntrex, "en")
    print("lang,lines,pairs,judged,confirmed")
    for lang in options.langs:
        normalize = Normalizer(lang)
        muse = read_dictionary(
            options.muse / f"{lang}-en.txt", rules=(normalize, Normalizer())
        ).translations()
        gold = {normalize(word): translations for word, translations in muse.items()}
        lines = sentences(options.ntrex, lang), english
        source, target = (Vocabulary(sorted({*chain(*side)})) for side in lines)
        linked = links_of(*lines, source, target).sure_pairs()
        pairs = [(source[row], target[to]) for row, to in linked]
        right = [to in gold[normalize(word)] for word, to in pairs if normalize(word) in gold]
        print(f"{lang},{len(english)},{len(pairs)},{len(right)},{sum(right) / len(right):.3f}")


if __name__ == "__main__":
    run_script(Command("aligned_seeds", AlignedSeeds, judge))
