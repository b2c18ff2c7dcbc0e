"""A run that is the lexicon knows its languages, and search goes by them."""

import pytest

import gri
from gri.clir.search.index import Index
from gri.core.errors import InputError

PAIRS = {"perro": "chien", "casa": "maison", "caballo": "cheval", "sol": "soleil", "mar": "mer"}


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    """Makes a run from Spanish to French, in which each word has an axis of its own."""
    folder = tmp_path_factory.mktemp("languages")
    for name, words in (("es", PAIRS), ("fr", PAIRS.values())):
        rows = (f"{w} {' '.join('01'[n == m] for m in range(5))}\n" for n, w in enumerate(words))
        (folder / name).write_text("".join(rows))
    (folder / "pairs").write_text("".join(f"{a} {b}\n" for a, b in PAIRS.items()))

    def mapped(name, *keys):
        files = f"source={folder}/es", f"target={folder}/fr", f"data.train={folder}/pairs"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("gri.pipeline.write_report", lambda run: None)
            return gri.map_vectors(*files, "mapping=procrustes", *keys, f"out={folder / name}").path

    return mapped


@pytest.fixture(scope="module")
def run(mapped):
    return mapped("run", "data.source_lang=Spanish", "data.target_lang=fra")


@pytest.fixture
def into_french(write):
    return {"docs": write("fr", "d1\tchevaux\nd2\tmaison"), "topics": write("t", "1\tcaballo")}


@pytest.fixture
def into_spanish(write):
    return {"docs": write("es", "d1\tcasas\nd2\tcaballos"), "topics": write("t", "1\tcheval")}


@pytest.mark.parametrize("name", ["", "lexicon.tsv"])
def test_the_runs_target_chooses_the_stemmer(run, ranked, into_french, name):
    assert ranked(**into_french, lexicon=run / name)["1"][0] == "d1"


def test_a_study_is_stemmed_alike(run, clir, write, into_french, tmp_path):
    keys = {"topics": write("own", "1\tcheval"), "source_topics": into_french["topics"]}
    keys |= {"qrels": write("q", "1 0 d1 1"), "out": tmp_path / "study"}
    clir("study", docs=into_french["docs"], lexicon=run, **keys)
    assert Index.language(tmp_path / "study/index.npz") == "fr"


@pytest.mark.parametrize(
    "keys", [{"lang": "es"}, {"source_lang": "fr"}, {"lang": "spa", "source_lang": "French"}]
)
def test_the_languages_choose_the_direction(run, ranked, into_spanish, keys):
    assert ranked(**into_spanish, lexicon=run, **keys)["1"][0] == "d2"
    with pytest.raises(InputError, match="translates es to fr; for the other direction"):
        ranked(**into_spanish, lexicon=run / "lexicon.tsv", **keys)


def test_other_languages_than_the_runs_are_refused(run, clir, ranked, into_french, tmp_path):
    with pytest.raises(InputError, match="translates es to fr, but the queries are in uk"):
        ranked(**into_french, lexicon=run, source_lang="uk")
    clir("index", docs=into_french["docs"], out=tmp_path / "index")
    with pytest.raises(InputError, match="the documents are in en"):
        ranked(index=tmp_path / "index", topics=into_french["topics"], lexicon=run)


def test_a_run_with_no_languages_is_not_used_the_wrong_way_round(mapped, ranked, into_spanish):
    with pytest.raises(InputError, match="in the language that this run would translate from"):
        ranked(**into_spanish, lexicon=mapped("unnamed"), source_lang="fr", lang="es")


def test_a_best_run_searches_in_reverse_too(best_run, write, clir):
    word, translation = best_run.lexicon.given[0]
    docs = write("d", f"d1\tщось інше\nd2\t{word}")
    printed = clir("search", docs=docs, lang="uk", lexicon=best_run.path, query=translation)
    assert printed.startswith(f"# {translation} → {word} ")
    assert "\n1\td2\t" in printed


def test_the_export_has_the_runs_tags(run, tmp_path):
    gri.export(f"run={run}", "seeds=true", "examples=false", f"out={tmp_path}/g.tbx")
    assert {'xml:lang="es"', 'xml:lang="fr"'} <= {
        *(tmp_path / "g.tbx").read_text().replace(">", " ").split()
    }
    keys = "seeds=true", "examples=false", "source_lang=cak-GT", f"out={tmp_path}/g.html"
    page = gri.export(f"run={run}", *keys).read_text("utf-8")
    assert "<h1>Kaqchikel–French dictionary</h1>" in page
