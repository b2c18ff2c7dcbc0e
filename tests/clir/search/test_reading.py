"""What a person reads beside the hits: probabilities, a gloss, and a forecast that can say no."""

import re

import pandas as pd
import pytest

from gri.data.sources.toy import toy
from tests.clir.test_study import table


@pytest.fixture
def docs(write):
    def docs(side):
        lines = getattr(toy(), f"{side}_text").read_text("utf-8").splitlines()[:300]
        return write(f"{side}.tsv", "".join(f"d{n}\t{line}\n" for n, line in enumerate(lines)))

    return docs


def test_the_numbers_beside_a_word_are_the_runs_own(best_run, docs, clir):
    word = best_run.outcomes["test"][0].word
    printed = clir("search", docs=docs("target"), lexicon=best_run.path, query=word)
    shown = re.findall(r"(\w+) (\d\.\d\d)", printed.splitlines()[0])
    assert shown and shown == [(to, f"{p:.2f}") for to, p in best_run.translate(word, len(shown))]


def test_a_hit_in_the_runs_source_language_is_glossed(best_run, write, clir):
    (one, first), (other, second) = best_run.lexicon.given[:2]
    keys = {"lang": "uk", "lexicon": best_run.path, "query": first}
    printed = clir("search", docs=write("d", f"a\t{other} {one}, 猫\nb\t12"), **keys)
    hit, gloss = printed.splitlines()[1:3]
    assert hit.endswith(f"{other} **{one}**, 猫")
    assert gloss == f"#   {second} **{first}** [猫]"


def test_nonsense_is_forecast_to_find_nothing(best_run, docs, write, clir):
    source = toy().source_text.read_text("utf-8").splitlines()[0]
    keys = {"docs": docs("target"), "lexicon": best_run.path}
    topics = write("t", f"real\t{source}\njunk\tжзхшщ ттрвк\nforeign\tearthquake in Indonesia\n")
    chances = table(clir("predict", topics=topics, **keys))["hit_chance"]
    assert chances["real"] > 0.15 > chances[["junk", "foreign"]].max()
    printed = clir("search", query=f"{source.split()[0]} жзхшщттрвкжзхшщ", **keys)
    assert re.search(r"# Probably not found .*: most of these words are unknown", printed)


def test_a_forecast_is_withheld_from_a_search_that_it_was_not_fitted_to(docs, write, clir, caplog):
    keys = {"docs": docs("target"), "query": toy().target_text.read_text("utf-8").split()[0]}
    assert "a chance of" in clir("search", **keys)
    assert "a chance of" not in clir("search", feedback=True, **keys)
    assert pd.isna(table(clir("predict", feedback=True, **keys))["hit_chance"].item())
    assert "hit_chance is left empty" in caplog.text


def test_function_words_are_not_marked(write, clir):
    printed = clir("search", docs=write("d", "a\tthe king of the hill"), query="the king of")
    assert printed.endswith("the **king** of the hill\n")
