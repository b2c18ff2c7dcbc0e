"""A run's morphology as the stemmer."""

from itertools import product

import numpy as np
import pytest

from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.lexicons.affixes import regular_affixes
from gri.clir.search.run_lexicon import run_affixes
from gri.core.errors import InputError
from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.language.language import Language


@pytest.mark.parametrize(
    ("forms", "affixes"),
    [
        (["{}", "{}ami", "{}ov", "{}ux", "pere{}"], ["-ami", "-ov", "-ux"]),
        (["{}", "ku{}", "wana{}", "ali{}", "{}wa"], ["-wa", "ali-", "ku-", "wana-"]),
    ],
)
def test_affixes_are_learnt_from_forms_that_are_used_alike(forms, affixes):
    random = np.random.default_rng(0)
    stems = ["".join(random.choice([*"bcdfghjklmnpqrstvz"], 7)) for _ in range(40)]
    words = [form.format(stem) for stem, form in product(stems, forms)]
    vectors = random.normal(size=(len(stems), 8)).repeat(len(forms), axis=0)
    language = Language.learn(Embeddings(Vectors(Vocabulary(words), vectors.astype(np.float32))))
    assert regular_affixes(language.morphology.alternations) == affixes


def test_a_prefix_and_a_suffix_are_stripped_but_a_stem_is_left():
    analyzer = Analyzer("sw", stem=["ku-", "wana-", "wa-", "-a", "-wa"])
    assert analyzer.terms("Kusoma wanasomwa soma kuwa") == ["som", "som", "som", "kuw"]


def test_an_index_records_its_morphology_and_checks_it(best_run, write, clir, ranked, tmp_path):
    docs, saved = write("d", "a\tсовамом\nb\tболуса"), tmp_path / "index"
    topics = write("t", "1\tсовамів")
    assert ranked(docs=docs, topics=topics, lang="uk") == {}
    clir("index", docs=docs, lang="uk", morphology=best_run.path, out=saved)
    assert {"-а", "-ом", "-ів"} <= set(Index.load(saved).analyzer.affixes)
    assert ranked(index=saved, topics=topics) == {"1": ["a"]}
    assert ranked(index=saved, topics=topics, morphology=best_run.path, stem=True) == {"1": ["a"]}
    for stem, cause in (None, "without morphology="), (["-ом"], "of another run"):
        Index.build([("a", "совамом")], Analyzer("uk", stem=stem)).save(saved)
        with pytest.raises(InputError, match=cause):
            ranked(index=saved, topics=topics, morphology=best_run.path)
    with pytest.raises(InputError, match="knows lang=de, not uk and sw"):
        ranked(docs=docs, topics=topics, lang="de", morphology=best_run.path)
    with pytest.raises(InputError, match="not both"):
        ranked(docs=docs, topics=topics, stem=False, morphology=best_run.path)


def test_a_run_stems_the_documents_that_it_searches(best_run, write, ranked):
    assert {"-s", "-en"} <= set(run_affixes(best_run.path, "sw"))
    keys = {"docs": write("d", "a\tnairobien\nb\tother"), "topics": write("t", "1\tnairobis")}
    keys |= {"lang": "sw", "lexicon": best_run.path, "translation": "weighted"}
    assert ranked(**keys) == {"1": ["a"]}
    assert ranked(**keys, stem=False) == {}
