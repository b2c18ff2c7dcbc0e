import json
import subprocess
import sys

import numpy as np
import pytest

import gri
from gri.commands.evaluate import main
from gri.core.errors import InputError

WORDS = 80


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Noisy vectors in one space, where `sN` translates as `tN`."""
    folder = tmp_path_factory.mktemp("evaluate")
    random = np.random.default_rng(0)
    meanings = random.normal(0.4, size=(WORDS, 8))
    for side in "st":
        matrix = meanings + random.normal(scale=0.5, size=meanings.shape)
        rows = (" ".join([f"{side}{n}", *map(str, row)]) for n, row in enumerate(matrix))
        (folder / f"{side}.vec").write_text("\n".join(rows))
    for name, numbers in (("train", range(30)), ("test", range(30, WORDS + 10))):
        (folder / name).write_text("".join(f"s{n} t{n}\n" for n in numbers))
    return folder


@pytest.fixture
def evaluate(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)

    def evaluate(arguments):
        capsys.readouterr()
        main(["format=json", *arguments.split()])
        return json.loads(capsys.readouterr().out)

    return evaluate


def test_the_dictionarys_columns_can_be_chosen(evaluate, folder):
    rows = (f"{n}\tt{n}\ts{n}\n" for n in range(30, WORDS + 10))
    (folder / "table").write_text("".join(rows))
    chosen = evaluate("source=s.vec target=t.vec dictionary=table dictionary_columns=[3,2]")
    assert chosen == evaluate("source=s.vec target=t.vec dictionary=test")


def test_words_are_matched_by_their_languages_rules(evaluate, folder):
    (folder / "guesses").write_text("light ışık\nwarm ilik\n", "utf-8")
    (folder / "capitals").write_text("light IŞIK\nwarm ILIK\n", "utf-8")
    assert evaluate("lexicon=guesses dictionary=capitals target_lang=tr")["p1"] == 0.5
    (folder / "guesses").write_text("light ışık\nwarm ılık\n", "utf-8")
    assert evaluate("lexicon=guesses dictionary=capitals target_lang=tr")["p1"] == 1


def test_vectors_score_as_the_dense_formulas_say(evaluate):
    x, z = (np.loadtxt(name, usecols=range(1, 9)) for name in ("s.vec", "t.vec"))
    cosines = x @ z.T / np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(z, axis=1))
    csls = 2 * cosines - np.sort(cosines, axis=0)[-10:].mean(axis=0)
    plain, ranks = ((s >= s.diagonal()[:, None]).sum(axis=1)[30:] for s in (cosines, csls))
    assert (plain == 1).mean() != (ranks == 1).mean()
    assert evaluate("source=s.vec target=t.vec dictionary=test") == pytest.approx(
        {
            **{f"p{k}": (ranks <= k).mean() for k in (1, 5, 10)},
            "mrr": np.where(ranks <= 10, 1 / ranks, 0).mean(),
            "recall": 1,  # all the targets are among a hundred candidates
            "p1_nn": (plain == 1).mean(),
            "p1_csls": (ranks == 1).mean(),
            "p1_all": (ranks == 1).sum() / 60,
            "covered": 50,
            "total": 60,
        }
    )
    assert evaluate("source=s.vec target=t.vec dictionary=test max_words=40")["covered"] == 10


@pytest.mark.parametrize(
    "lexicon",
    [
        "source\trank\ttarget\tscore\nкіт\t2\tcat\t.1\nкіт\t1\tdog\t.2\nдім\t1\thome\t1\nніч\t1\tday\t1",
        "кіт dog\nкіт Dog\nКіт cat\nдім home\nніч day\n",
    ],
    ids=["lexicon.tsv", "pairs"],
)
def test_a_lexicon_scores_as_worked_by_hand(lexicon, evaluate, folder):
    (folder / "lexicon").write_text(lexicon, encoding="utf-8")
    gold = "Кіт;Cat\nдім;house\nдім;home\nніч;night\nйод;iodine\n"
    (folder / "gold").write_text(gold, encoding="cp1251")
    scores = evaluate("lexicon=lexicon dictionary=gold dictionary_encoding=cp1251")
    right = {"p1": 1 / 3, "p5": 2 / 3, "p10": 2 / 3, "mrr": 0.5, "p1_all": 1 / 4}
    assert scores == pytest.approx(right | {"covered": 3, "total": 4})


def test_a_run_its_vectors_and_its_lexicon_all_score_as_the_run_did(evaluate, caplog):
    keys = "source=s.vec target=t.vec data.train=train data.test=test out=run threads=1"
    own = gri.map_vectors(*keys.split()).metrics["test"]
    own |= {"left_out": 0, "saw_test_dictionary": False}
    assert evaluate("run=run dictionary=test") == own
    assert evaluate("source=run/source.vec target=run/target.vec dictionary=test") == own
    assert evaluate("lexicon=run/lexicon.tsv dictionary=test").items() <= own.items()
    assert "trained on" not in caplog.text
    with pytest.raises(InputError, match="trained on all 30 of these words"):
        evaluate("source=run/source.vec target=run/target.vec dictionary=train")


def test_the_table_is_in_percent(evaluate, capsys):
    main(["lexicon=train", "dictionary=train"])
    row = capsys.readouterr().out.split()[-9:]
    assert row == ["train", *["100.0"] * 5, "30", "of", "30"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run=run", "dictionary= is required"),
        ("source=s.vec dictionary=test", "give one thing to score"),
        ("run=run lexicon=train dictionary=test", "give one thing to score"),
        ("run=. dictionary=test", "no run here"),
        ("source=t.vec target=s.vec dictionary=test", "test: .*wrong way round"),
        ("source=s.vec target=narrow dictionary=test", "8 dimensions .* 2"),
        ("lexicon=train dictionary=test", "no test word is covered"),
        ("lexicon=train dictionary=test max_words=0", "max_words=0: must"),
    ],
)
def test_a_mistake_is_named(arguments, message, evaluate, folder):
    (folder / "narrow").write_text("t30 1 2\n")
    with pytest.raises(InputError, match=message):
        evaluate(arguments)


def test_help_lists_the_keys_without_loading_torch():
    code = "import sys, gri.cli; gri.cli.main(['evaluate', '-h']); sys.exit('torch' in sys.modules)"
    assert "lexicon=null" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_no_escape_sequence_of_a_correction_or_a_query_is_printed(folder, tmp_path, no_report):
    (tmp_path / "sheet").write_text("headword\tcorrection\ns40\t\x1b[2Jdog\u202e\a\n", "utf-8")
    files = f"source={folder}/s.vec", f"target={folder}/t.vec", f"data.train={folder}/train"
    gri.map_vectors(*files, f"corrections={tmp_path}/sheet", f"out={tmp_path}/run")
    command = [sys.executable, "-m", "gri", "translate", f"run={tmp_path}/run", "k=1"]
    done = subprocess.run(command, input="s40\nx\x1b[0m\n", capture_output=True, text=True)
    assert done.stdout.startswith("s40\t1\tdog\t")
    assert done.stderr == "no translation for 'x'\n"
