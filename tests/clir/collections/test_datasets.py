"""`dataset=`, on data sets that are registered here from local files."""

from typing import NamedTuple

import pytest

from gri.core.errors import InputError


class Article(NamedTuple):
    doc_id: str
    title: str
    segment: str


class TranslatedQuery(NamedTuple):
    query_id: str
    title: str
    description: str
    ht_title: str
    ht_description: str
    translation_lang: str


@pytest.fixture(scope="module", autouse=True)
def registered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IR_DATASETS_HOME", str(folder))
        irds = pytest.importorskip("ir_datasets")
        patch.setattr(irds, "registry", irds.util.Registry())

        def local(name, text):
            (folder / name).write_text(text, encoding="utf-8")
            return irds.util.LocalDownload(folder / name)

        formats = irds.formats
        docs = formats.TsvDocs(local("en", "d1\triver floods\nd2\tsolar power\n"), lang="en")
        queries = formats.TsvQueries(local("queries", "1\tflood\n2\tpower\n"), lang="en")
        qrels = formats.TrecQrels(local("qrels", "1 0 d1 1\n2 0 d1 1\n"), {})
        russian = formats.TsvDocs(
            local("ru", "d1\tРеки\tразливы\nd2\tСвет\tток\n"), Article, lang="ru"
        )
        both = local("both", "1\tflood\tFloods.\tразливы\tРазливы.\tru\n")
        for name, parts in {
            "tiny": [docs],
            "tiny/test": [docs, queries, qrels],
            "russian": [russian, formats.TsvQueries(both, TranslatedQuery, lang="en"), qrels],
            "licensed": [formats.TsvDocs(irds.util.LocalDownload(folder / "absent")), queries],
        }.items():
            irds.registry.register(name, irds.Dataset(*parts))
        yield


def test_a_data_set_gives_documents_topics_and_judgments(clir, ranked, tmp_path):
    assert ranked(dataset="tiny/test") == {"1": ["d1"], "2": ["d2"]}
    clir("index", dataset="tiny", out=tmp_path / "index")
    clir("search", dataset="tiny/test", index=tmp_path / "index", out=tmp_path / "run")
    printed = clir("eval", dataset="tiny/test", run=tmp_path / "run")
    assert ["map", "all", "0.5000"] in map(str.split, printed.splitlines())


def test_a_file_takes_the_place_of_its_part(ranked, write):
    assert ranked(dataset="tiny", topics=write("t", "9\tsolar")) == {"9": ["d2"]}
    assert ranked(docs=write("d", "a\tpower"), topics="irds:tiny/test") == {"2": ["a"]}


def test_its_language_and_fields_are_followed(ranked):
    assert ranked(dataset="russian") == {"1": ["d1"]}
    assert ranked(dataset="russian", text_fields=["title"]) == {}


def test_a_study_takes_both_versions_of_the_topics(clir, write, tmp_path):
    keys = {"source_topics": "irds:russian", "lexicon": write("l", "flood разливы\nfloods ток")}
    printed = clir("study", dataset="russian", **keys, feedback=False, out=tmp_path / "out")
    rows = [line.split() for line in printed.splitlines()[1:4]]
    assert rows == [
        ["monolingual", "1.0000", "1.0000"],
        ["translated", "1.0000", "0.0000"],
        ["untranslated", "0.0000", "0.0000"],
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("tiny/tset", "did you mean tiny/test"),
        ("tiny", "has no queries; its subsets are tiny/test"),
        ("licensed", "cannot get its docs"),
    ],
)
def test_what_is_lacking_is_named(ranked, name, cause):
    with pytest.raises(InputError, match=cause):
        ranked(dataset=name)
