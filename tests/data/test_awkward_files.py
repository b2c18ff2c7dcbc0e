"""The readers' tests, joined up: whole commands on files with many faults at once."""

import gzip
import json
import lzma
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import gri
from gri.commands import evaluate
from gri.commands.config import compose
from gri.data.sources.toy import toy
from gri.data.vector_files import read_vectors
from gri.pipeline import map_vectors
from tests.runs.processes import vectors_of

SETTINGS = "experiment=baseline", "threads=1"
TRAINING = "data=files", "dim=24", "epochs=1", "checks=1", *SETTINGS


def as_windows_saves(path, folder):
    text = unicodedata.normalize("NFD", path.read_text("utf-8")).replace("\n", "\r\n\r\n")
    copy = folder / f"мій {path.name} (1).xz"
    copy.write_bytes(lzma.compress(text.strip().encode("utf-8-sig"), preset=0))
    return copy


def as_a_spreadsheet_saves(path, folder):
    pairs = [line.upper().split() for line in path.read_text("utf-8").splitlines()]
    rows = [f'{n};" {s}";noun;{t} ;"a; b"' for n, (s, t) in enumerate(pairs * 2)]
    head = ["My glossary;;;;", "# checked", "No;Ukrainian;Class;English;Note"]
    copy = folder / f"{path.stem}.csv"
    copy.write_text("\n".join([*head, *rows, "0;нью йорк;name;;"]), "utf-16")
    return copy


def as_the_c_tool_saves(path, folder):
    """Binary and cased, with a word cut in mid-character and a word that comes twice."""
    vectors = read_vectors(path)
    words = [word.title().encode() for word in vectors.vocabulary]
    words += [("я" * 50).encode()[:-1], words[0]]
    matrix = np.pad(vectors.matrix.numpy(), ((0, 2), (0, 0)))
    rows = [word + b" " + row.tobytes() + b"\n" for word, row in zip(words, matrix, strict=True)]
    copy = folder / f"{path.stem}.bin.gz"
    copy.write_bytes(gzip.compress(b"%d %d\n" % matrix.shape + b"".join(rows)))
    return copy


def dictionaries(folder=None):
    paths = {"train": toy().train, "test": toy().test}
    if not folder:
        return [f"data.{key}={path}" for key, path in paths.items()]
    keys = [f"data.{key}={as_a_spreadsheet_saves(path, folder)}" for key, path in paths.items()]
    return [*keys, "dictionary_encoding=utf-16"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    texts = f"data.source_text={toy().source_text}", f"data.target_text={toy().target_text}"
    return gri.train(*TRAINING, *texts, *dictionaries(), f"out={tmp_path_factory.mktemp('run')}")


def test_train_gives_the_same_lexicon(clean, tmp_path):
    texts = [
        f"data.{key}={as_windows_saves(getattr(toy(), key), tmp_path)}"
        for key in ("source_text", "target_text")
    ]
    run = gri.train(*TRAINING, *texts, *dictionaries(tmp_path), f"out={tmp_path / 'run'}")
    assert (run.path / "lexicon.tsv").read_bytes() == (clean.path / "lexicon.tsv").read_bytes()
    assert run.metrics["test"] == clean.metrics["test"]


def test_map_gives_the_same_scores(clean, tmp_path):
    def scores(source, target, *keys):
        sides = f"source={source}", f"target={target}", f"out={tmp_path / 'runs' / target.name}"
        return map_vectors(compose("map", [*sides, *keys, *SETTINGS])).metrics["test"]

    source, target = (Path(key.partition("=")[2]) for key in vectors_of(clean.path, tmp_path / "v"))
    awkward = as_windows_saves(source, tmp_path), as_the_c_tool_saves(target, tmp_path)
    assert scores(*awkward, *dictionaries(tmp_path)) == scores(source, target, *dictionaries())


def test_evaluate_gives_the_runs_scores(clean, tmp_path, capsys):
    evaluate.main(
        [
            f"source={as_the_c_tool_saves(clean.path / 'source.vec', tmp_path)}",
            f"target={as_windows_saves(clean.path / 'target.vec', tmp_path)}",
            f"dictionary={as_a_spreadsheet_saves(toy().test, tmp_path)}",
            "dictionary_encoding=utf-16",
            "format=json",
        ]
    )
    assert json.loads(capsys.readouterr().out) == clean.metrics["test"]
