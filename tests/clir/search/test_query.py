"""`query=`, and a run as the lexicon."""

import json
import subprocess
import sys

import pytest

import gri
from gri.clir.search.analysis import Analyzer
from gri.clir.search.run_lexicon import RunQueryTranslator
from gri.clir.search.snippets import snippet
from gri.core.errors import InputError


def test_a_query_prints_its_translation_and_marked_hits(write, clir):
    docs = write("d", "a\tTwo Cats, \x1b[2J and NATO.\nb\t=cat\nc\tA dog")
    lexicon = write("l", "кіт cat 0.72\nкіт tom 0.26\nкіт and 0.02\n")
    lines = clir("search", docs=docs, lexicon=lexicon, query="Кіт, NATO").splitlines()
    assert lines[:2] == ["# кіт → cat 0.72, tom 0.26", "# nato (not translated)"]
    hits = [line.split("\t") for line in lines[2:]]
    assert [(rank, name, text) for rank, name, _, text in hits] == [
        ("1", "a", "Two **Cats**, and **NATO**."),
        ("2", "b", "'=**cat**"),
    ]


def test_a_query_shows_ten_hits_and_a_saved_index_needs_docs_for_text(write, clir, tmp_path):
    docs = write("d", "".join(f"d{n}\tcat\n" for n in range(20)))
    clir("index", docs=docs, out=tmp_path / "index")
    printed = clir("search", docs=docs, query="cat")
    assert len(printed.splitlines()) == 10
    assert clir("search", index=tmp_path / "index", docs=docs, query="cat") == printed
    assert clir("search", index=tmp_path / "index", query="cat", depth=1) == "1\td9\t0.0241\n"
    assert clir("search", docs=docs, query="dog") == "# no hits\n"
    with pytest.raises(InputError, match="not both"):
        clir("search", docs=docs, topics=docs, query="cat")


def test_a_long_text_is_cut_round_most_matches():
    shown = snippet(
        "cat " + "word " * 200 + "cat and dog " + "word " * 200, {"cat", "dog"}, Analyzer()
    )
    assert shown[0] == shown[-1] == "…"
    assert "**cat** and **dog**" in shown
    assert len(shown) < 320


def test_a_possessive_is_marked_for_its_noun_only():
    assert snippet("Earth's, Mars's", {"earth", "s"}, Analyzer()) == "**Earth's**, Mars's"


def test_without_spaces_only_the_terms_are_marked():
    terms = {"*猫", "公园", "园里"}
    assert snippet("我的猫在公园里跑。", terms, Analyzer("zh")) == "我的**猫**在**公园里**跑。"


@pytest.mark.parametrize("name", ["gri", "best"])
def test_a_run_searches_as_its_lexicon_does(runs, write, clir, name):
    rows = [line.split("\t") for line in (runs / name / "lexicon.tsv").read_text().splitlines()[1:]]
    docs = write("d", "".join(f"d{n}\t{row[2]}\n" for n, row in enumerate(rows[:60])))
    keys = {"docs": docs, "topics": write("t", f"1\t{rows[0][0]} {rows[9][0]}"), "candidates": 3}
    found, expected = (
        clir("search", **keys, stem=False, translation="weighted", lexicon=path).split()
        for path in (runs / name, runs / name / "lexicon.tsv")
    )
    scores = [dict(zip(run[2::6], map(float, run[4::6]), strict=True)) for run in (found, expected)]
    assert len(scores[0]) > 1
    assert scores[0] == pytest.approx(scores[1], abs=0.01)  # the file's scores are rounded


def test_a_run_translates_unseen_forms_and_keeps_names(runs, index_of):
    run = gri.load(runs / "best")
    word = next(iter(json.loads((runs / "answers.json").read_text())["translations"]["best"]))
    unseen, name = word + "ми", word + "ко"
    assert run.translate(unseen) and run.translate(name)
    words = RunQueryTranslator(runs / "best").translate(
        f"{word}-{unseen} {name} 12", index_of(name)
    )
    expected = [run.translate(word)[0][0], run.translate(unseen)[0][0], name, "12"]
    assert [each.best for each in words] == expected
    assert words[0].confidence == pytest.approx(run.translate(word)[0][1])


def test_searching_through_a_run_loads_no_torch(best_run, write):
    run = best_run
    word = run.outcomes["dev"][0].word
    translation = run.translate(word)[0][0]
    assert run.calibrated
    docs = write("d", f"a\t{translation}")
    keys = ["search", f"docs={docs}", f"lexicon={run.path}", f"query={word}"]
    script = f"import sys; from gri.commands.clir import main; main({keys})"
    script += "; print('torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    assert printed.split()[-2:] == [f"**{translation}**", "False"]


@pytest.mark.parametrize(
    "word",
    ["бвгдж" * 20_000, "I" + "бвгдж" * 20_000, "あ" + "бвгдж" * 20_000],
    ids=["plain", "capital", "unspaced"],
)
def test_a_word_over_the_limit_is_passed_over(best_run, index_of, word):
    index, (seed, _) = index_of("some words"), best_run.lexicon.given[0]
    words = RunQueryTranslator(best_run.path).translate(f"{seed} {word}", index)
    assert [each.source for each in words] == [seed]
