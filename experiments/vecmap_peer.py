"""Our four VecMap modes beside VecMap's own: python -m experiments.vecmap_peer --help"""

import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import PositiveInt

from experiments.script import run_script
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.files import write_text
from gri.core.options import Options
from gri.data.corpus import load_corpus
from gri.data.coverage import check_pairs
from gri.data.dictionary import Dictionary, read_splits
from gri.data.sources.demo import demo
from gri.data.vector_files import read_vectors, write_vectors
from gri.data.vectors import Vectors
from gri.evaluation.scores import outcomes_of, summarize
from gri.induction.retrieval import CslsTranslator
from gri.induction.space import SharedSpace
from gri.mapping import stochastic, vecmap
from gri.mapping.alignment import Alignment
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import SkipGram
from gri.skipgram.pretrained import pretrain

MODES: dict[str, Callable[..., Alignment]] = {
    "supervised": vecmap.supervised,
    "semi_supervised": stochastic.semi_supervised,
    "identical": stochastic.identical,
    "unsupervised": stochastic.unsupervised,
}
DEMO_SKIPGRAM = SkipGram(dim=100, window=5, negatives=10, sample=0.001, epochs=15, seed=0)


class Comparison(Options):
    """Map the same vectors with gri and with your copy of VecMap; print P@1 and CPU seconds."""

    vecmap: Path
    """The folder that holds map_embeddings.py and eval_translation.py."""
    source: Path | None = None
    """Source vectors. With none of the four files, the demo's are trained and used."""
    target: Path | None = None
    """Target vectors."""
    train: Path | None = None
    """The seed dictionary."""
    test: Path | None = None
    """The dictionary to score on."""
    words: PositiveInt = 20_000
    """Only the first words of each vector file are used."""
    few_seeds: PositiveInt = 25
    """How many pairs, evenly spaced in train, semi_supervised starts from."""
    modes: str = ",".join(MODES)
    """The modes to compare."""
    seed: int = 0
    """The random seed of both programs."""


def compare(options: Comparison, folder: Path) -> None:
    if unknown := set(options.modes.split(",")) - set(MODES):
        raise InputError(f"no mode {', '.join(unknown)}; the modes are {', '.join(MODES)}")
    *vector_files, train_file, test_file = _files(options, folder)
    source, target = (read_vectors(path, options.words) for path in vector_files)
    splits = read_splits(train=train_file, test=test_file)
    check_pairs(splits.train, "train", source.vocabulary, target.vocabulary)
    assert splits.test
    inputs, ours, theirs = (
        [folder / f"{kind}.{side}.vec" for side in ("source", "target")]
        for kind in ("input", "ours", "theirs")
    )
    for path, vectors in zip(inputs, (source, target), strict=True):
        write_vectors(path, vectors)

    def known(dictionary: Dictionary) -> list[tuple[str, str]]:
        rows = dictionary.rows(source.vocabulary, target.vocabulary).tolist()
        return [(source.vocabulary[s], target.vocabulary[t]) for s, t in rows]

    def saved(name: str, pairs: list[tuple[str, str]]) -> Path:
        write_text(folder / name, "".join(f"{s} {t}\n" for s, t in pairs))
        return folder / name

    train = known(splits.train)
    few = train[:: max(1, len(train) // options.few_seeds)][: options.few_seeds]
    seeds_of = {"supervised": train, "semi_supervised": few}
    print("| Mode | Words | VecMap | gri | gri, by VecMap's script | VecMap s | gri s | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for mode in options.modes.split(","):
        seeds = seeds_of.get(mode, [])
        # Training words that a mode is not given are scored too: one word must be well under 1%.
        given = {word for word, _ in seeds}
        gold = [pair for pair in train + known(splits.test) if pair[0] not in given]
        if not gold:
            raise InputError(f"no test word is among the first {options.words}", test_file)
        test = saved("test.txt", gold)
        flags = [f"--seed={options.seed}", f"--{mode}"]
        flags += [str(saved("seeds", seeds))] if seeds else []
        _, their_seconds = _run(options.vecmap / "map_embeddings.py", *flags, *inputs, *theirs)
        mapping = MODES[mode] if mode == "supervised" else partial(MODES[mode], seed=options.seed)
        start = time.process_time()
        mapped = _map_files(mapping, inputs, ours, Dictionary(tuple(seeds)))
        seconds = time.process_time() - start
        their_score, our_score = (_their_p1(options.vecmap, test, pair) for pair in (theirs, ours))
        print(
            f"| {mode} | {len(dict(gold))} | {their_score} | {_our_p1(mapped, gold):.2f} "
            f"| {our_score} | {their_seconds:.1f} | {seconds:.1f} "
            f"| {their_seconds / seconds:.1f} |",
            flush=True,
        )


def _files(options: Comparison, folder: Path) -> list[Path]:
    """Source, target, train and test: as given, or the demo's with plain skip-gram vectors."""
    given = [path for path in (options.source, options.target, options.train, options.test) if path]
    if len(given) == 4:
        return given
    if given:
        raise InputError("give source=, target=, train= and test=, or none of them for the demo")
    files, hardware = demo(), Hardware()
    assert files.source_text and files.target_text
    assert isinstance(files.train, Path) and isinstance(files.test, Path)
    vector_files = [folder / "es.vec", folder / "en.vec"]
    for path, text in zip(vector_files, (files.source_text, files.target_text), strict=True):
        with hardware.threads(1):  # so that the vectors repeat exactly
            vectors, _ = pretrain(load_corpus(text), DEMO_SKIPGRAM, FusedEngine(draws=1), hardware)
        write_vectors(path, vectors)
    return [*vector_files, files.train, files.test]


def _map_files(
    mapping: Callable[..., Alignment],
    inputs: list[Path],
    outputs: list[Path],
    train: Dictionary,
) -> list[Vectors]:
    """Read, map and write, as VecMap's script does."""
    source, target = map(read_vectors, inputs)
    alignment = mapping(source, target, train.rows(source.vocabulary, target.vocabulary))
    mapped = [
        Vectors(source.vocabulary, alignment.source(source.matrix)),
        Vectors(target.vocabulary, alignment.target(target.matrix)),
    ]
    for path, vectors in zip(outputs, mapped, strict=True):
        write_vectors(path, vectors)
    return mapped


def _our_p1(mapped: list[Vectors], gold: list[tuple[str, str]]) -> float:
    """CSLS P@1 in percent, before the vectors are rounded into a file."""
    translator = CslsTranslator(SharedSpace.of_mapped(*mapped))
    return 100 * summarize(outcomes_of(translator, Dictionary(tuple(gold))))["p1"]


def _their_p1(folder: Path, test: Path, mapped: list[Path]) -> str:
    printed, _ = _run(folder / "eval_translation.py", *mapped, "-d", test, "--retrieval=csls")
    return re.findall(r"Accuracy:\s*([\d.]+)%", printed)[0]


def _run(*arguments: str | Path) -> tuple[str, float]:
    """What a Python script prints, and the CPU seconds that it takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output([sys.executable, *arguments], text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_in_scratch(options: Comparison) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        compare(options, Path(scratch))


if __name__ == "__main__":
    run_script(Command("vecmap_peer", Comparison, compare_in_scratch))
