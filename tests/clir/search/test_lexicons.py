"""Dictionaries and lexicons as people have them, from the file to the ranking."""

import json

import pytest
from scipy.special import softmax

from gri.clir.search.translation import QueryTranslator
from gri.core.errors import InputError
from gri.lexicon.lexicon import Lexicon
from gri.text.normalizer import Normalizer

HEADER = "source\trank\ttarget\tscore\n"
DOCS = "d1\tA house\nd2\tA dog\nd3\tFive m of rope\nd4\tPlan n\n"


@pytest.fixture
def search(write, ranked):
    def search(docs, query, lexicon, **keys):
        files = {"docs": write("d", docs), "topics": write("t", f"1\t{query}")}
        return ranked(**files, lexicon=write("l", lexicon), **keys).get("1", [])

    return search


@pytest.mark.parametrize(
    ("query", "lexicon", "found", "other", "keys"),
    [
        ("київ", "Київ\tKyiv", "in kyiv", "in Lviv", {}),
        ("КИЇВ", HEADER + "Київ\t1\tKyiv\t0.9", "in kyiv", "in Lviv", {}),
        ("casa", "casa\thouse, home\nperro\tdog", "A home", "A dog", {}),
        ("coche", "coche\tcar; automobile\nperro\tdog", "A car", "A dog", {}),
        ("морозиво", "морозиво\tice cream\nпес\tdog", "Ice cream", "A dog", {}),
        ("Нью-Йорк", "нью йорк\tbig apple\nнью\tnew", "Big Apple", "New", {}),
        (
            "pomme de terre nouvelle",
            "pomme de terre nouvelle\tspud\npomme\tapple",
            "spud",
            "apple",
            {},
        ),
        ("будь-який", "будь-який\tany\nбудь\tbe\nякий\twhich", "any", "be which", {}),
        ("кіт-рибалка", "кіт\tcat\nпес\tdog", "cat", "dog", {}),
        ("сім'я пес", "сім\tseven\nпес\tdog", "dog", "seven", {}),
        ("Harlem's", "harlem\tгарлем\ns\tс", "Гарлем", "с", {"lang": "uk"}),
        ("l’église", "église\tchurch\nl\tlitre", "church", "litre", {}),
        ("eau", "l'eau\twater\nchien\tdog", "water", "dog", {"source_lang": "fr"}),
        ("Isınma", "ısınma\twarming", "warming", "cooling", {"source_lang": "tr"}),
        ("Isınma", "ısınma\twarming", "warming", "cooling", {}),
        ("INTEL", "kedi\tcat", "Intel", "cat", {"source_lang": "tr"}),
        ("২০১০", "বন্যা\tflood", "In 2010", "In 1998", {}),
        ("۲۰۱۰", "سیل\tflood", "In 2010", "In 1998", {}),
        ("cat", "cat\t猫\npark\t公园", "我家的猫很可爱", "小狗在公园里跑", {"lang": "zh"}),
        ("家", "a,b,c\n家,いえ,house", "A house", "A dog", {"dictionary_columns": ["a", "c"]}),
        ("кіт", "cat кіт\ndog пес", "cat", "dog", {"dictionary_columns": [2, 1]}),
    ],
)
def test_a_translation_finds_its_document_alone(search, query, lexicon, found, other, keys):
    assert search(f"d1\t{found}\nd2\t{other}", query, lexicon, **keys) == ["d1"]


@pytest.mark.parametrize("translation", ["best", "weighted"])
def test_a_third_column_of_probabilities_is_used(search, translation):
    table = "haus the 0.01\nhaus house 0.93\nkatze cat 0.9\nkatze the 0.02\n"
    docs = "d1\tA house by a lake\nd2\tThe cat"
    assert search(docs, "haus", table, translation=translation)[0] == "d1"


def lexicon(scores, column="score"):
    rows = (f"кіт\t{rank}\tw{rank}\t{score}\n" for rank, score in enumerate(scores, 1))
    return HEADER.replace("score", column) + "".join(rows)


@pytest.fixture
def shares(index_of):
    def shares(path, **keys):
        (word,) = QueryTranslator.read(path, Normalizer("en"), **keys).translate(
            "кіт", index_of("w1"), 2
        )
        return [share for _, share in word.candidates]

    return shares


@pytest.mark.parametrize("scores", [[0.9, 0.85, 0.8, 0.7], [0.3, 0.2, -0.1, -0.2]])
def test_rows_beyond_the_candidates_never_change_a_search(write, shares, scores):
    assert shares(write("two", lexicon(scores[:2]))) == shares(write("all", lexicon(scores)))


def test_the_key_the_header_or_the_run_says_what_scores_are(write, shares):
    as_probabilities, as_similarities = (
        pytest.approx([6 / 11, 5 / 11]),
        pytest.approx([0.8808, 0.1192], abs=1e-4),
    )
    path = write("run/lexicon.tsv", lexicon([0.6, 0.5]))
    assert shares(path) == as_probabilities
    assert shares(path, scores="similarities") == as_similarities
    assert shares(write("headed", lexicon([0.6, 0.5], "similarity"))) == as_similarities
    metrics = {"format_version": 3, "saw_test_dictionary": False, "isometry": {}, "seconds": {}}
    write("run/metrics.json", json.dumps(metrics))
    Lexicon().save(path.parent / "model" / "lexicon")
    for manifest, expected in [
        ({"kind": "nn"}, as_similarities),
        ({"kind": "rerank"}, as_probabilities),
        ({"kind": "mine", "calibrated": True}, as_probabilities),
    ]:
        write("run/model/translator.json", json.dumps(manifest | {"format_version": 3}))
        assert shares(path) == expected


def test_scores_that_cannot_be_probabilities_are_similarities(write, index_of):
    path = write("cosines.tsv", lexicon([0.9, 0.8, 0.7]))
    (word,) = QueryTranslator.read(path, Normalizer("en")).translate("кіт", index_of("w1"))
    shares = [share for _, share in word.candidates]
    assert shares == pytest.approx(softmax([18, 16, 14]))  # at a temperature of 0.05


@pytest.mark.parametrize(
    ("query", "text", "cause"),
    [
        ("Haus", "Haus {n} :: house\nHund {m} :: dog\nKatze {f} :: cat\n", "Ding"),
        ("狗", "房子 房子 [fang2 zi5] /house/\n狗 狗 [gou3] /dog/\n", "CC-CEDICT"),
        ("casa", "casa /ˈkasa/\nhouse\nperro /ˈpero/\ndog\n", "dictd"),
        (
            "家",
            "家,いえ,house\n犬,いぬ,dog\n猫,ねこ,cat\n",
            "not in the documents' script.*家 → いえ",
        ),
    ],
)
def test_other_forms_are_refused_by_name_or_with_the_pairs_read(search, query, text, cause):
    with pytest.raises(InputError, match=cause):
        search(DOCS, query, text)


@pytest.mark.parametrize(
    "text",
    [
        "#separator:tab\n#html:true\ncasa&nbsp;\thouse\nperro\tdog\n",
        "#separator:tab\n#guid column:1\n#notetype column:2\nab3$x\tBasic\tcasa\thouse\n",
        '<?xml version="1.0"?>\n<martif type="TBX"><termEntry>\n'
        '<langSet xml:lang="es"><tig><term>casa</term></tig></langSet>\n'
        '<langSet xml:lang="en"><tig><term>house</term></tig></langSet>\n</termEntry></martif>',
    ],
)
def test_anki_and_tbx_are_searched_through(search, text):
    assert search(DOCS, "casa", text) == ["d1"]


def test_a_wrong_column_in_the_right_script_is_shown(search, caplog):
    assert search(DOCS, "casa", "casa\tnoun\thouse\nperro\tnoun\tdog\n") == []
    assert "casa → noun; perro → noun" in caplog.text
