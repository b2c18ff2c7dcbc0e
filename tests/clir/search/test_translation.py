import math

import pytest

from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.clir.search.segmentation import read_terms
from gri.clir.search.translation import QueryTranslator
from gri.core.errors import InputError
from gri.text.normalizer import Normalizer

HEADER = "source\trank\ttarget\tscore\n"
EDICT = (
    "　？？？ /EDICT, EDICT_SUB(P), EDICT2 Japanese-English Electronic Dictionary Files/\n"
    "燈台 [とうだい] /(n) (1) lighthouse/\n"
    "灯台 [とうだい] /(n) (1) lighthouse/(n) (2) old-fashioned light (indoors)/(P)/\n"
    "直す [なおす] /(v5s,vt) to repair/(P)/\n"
    "の /(prt) of/\n"
    "墨西哥 [メキシコ] /(ateji) (n) (uk) Mexico/(P)/\n"
    "首相 [しゅしょう] /(n) prime minister/(P)/\n"
)


def test_a_structured_query_weighs_counts_and_document_frequencies(write, index_of):
    index = index_of("cat cat tom", "tom", "tom dog", "fish fish")
    lexicon = write("l", HEADER + "кіт\t1\tcat\t0.6\nкіт\t2\ttom\t0.2\n")
    translator = QueryTranslator.read(lexicon, Normalizer("en"))
    searcher = Searcher(index, RankingOptions(b=0))
    count, frequency = 0.75 * 2 + 0.25, 0.75 * 1 + 0.25 * 3
    expected = math.log(1 + (4.5 - frequency) / (frequency + 0.5)) * count * 2.2 / (count + 1.2)
    assert searcher.named(searcher.search("Кіт", translator).hits)["d0"] == pytest.approx(expected)
    best = Searcher(index, RankingOptions(translation="best"))
    assert best.named(best.search("кіт", translator).hits) == best.named(best.search("cat").hits)


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        (HEADER + "кіт\t1\tcat\t0.6\nкіт\t2\ttom\t0.2\n", 0.6),
        (HEADER + "кіт\t1\tcat\t0.02\nкіт\t2\ttom\t-0.03\n", 1 / (1 + math.exp(-1))),
        ("кіт nowhere\nкіт cat\nкіт tom\n", 0.5),
    ],
)
def test_confidence_from_probabilities_similarities_or_a_list(write, index_of, text, confidence):
    (word,) = QueryTranslator.read(write("l", text), Normalizer("en")).translate(
        "кіт", index_of("cat tom")
    )
    assert (word.best, word.confidence) == ("cat", pytest.approx(confidence))


def test_unknown_words_and_numbers_pass_through(write, index_of):
    translator = QueryTranslator.read(write("l", "п'ять five\n832 900\n"), Normalizer("en"))
    words = translator.translate("П’ять NATO 832 щось", index_of("five nato"))
    expected = [("five", 1), ("nato", 1), ("832", 1), ("щось", 0)]
    assert [(word.best, word.confidence) for word in words] == expected


def test_edict_translates_both_ways_and_lists_terms(write, index_of):
    path = write("edict", EDICT, "euc-jp")
    assert read_terms(path) == ["メキシコ", "墨西哥", "灯台", "燈台", "直す", "首相"]
    words = QueryTranslator.read(path, Normalizer("ja"), Normalizer("en")).translate(
        "Repairing lighthouses", index_of("x")
    )
    assert [word.likely for word in words] == [["直す"], ["灯台", "燈台"]]
    words = QueryTranslator.read(path, Normalizer("en")).translate(
        "灯台を直す", index_of("lighthouse")
    )
    assert [word.best for word in words] == ["lighthouse", "repair"]


def test_edict_takes_phrases_and_usual_spellings_and_drops_function_words(write, index_of):
    translator = QueryTranslator.read(
        write("edict", EDICT, "euc-jp"), Normalizer("ja"), Normalizer("en")
    )
    words = translator.translate("The Prime Minister of Mexico", index_of("メキシコ 首相"))
    expected = [("prime minister", ["首相"]), ("mexico", ["メキシコ"])]
    assert [(word.source, word.likely) for word in words] == expected


def test_a_dictionary_the_wrong_way_round_is_an_error(write, clir):
    files = {"docs": write("d", "a\tcat dog"), "topics": write("t", "1\tкіт пес")}
    with pytest.raises(InputError, match=r"en-uk.*wrong way round"):
        clir("search", **files, lexicon=write("en-uk", "cat кіт\ndog пес\n"))


@pytest.mark.parametrize("above", ["", HEADER + "\xa0\t1\tof\t0.9\nі\t1\t\x85\t0.9\n"])
def test_a_lexicon_may_lack_its_header_or_hold_blank_words(write, index_of, above):
    translator = QueryTranslator.read(write("l", above + "кіт\t1\tcat\t0.6\n"), Normalizer("en"))
    (word,) = translator.translate("кіт", index_of("cat"))
    assert (word.best, word.confidence) == ("cat", 0.6)


def test_a_lexicon_without_a_column_is_not_taken_for_a_dictionary(write):
    with pytest.raises(InputError, match="no column is named score"):
        QueryTranslator.read(write("l", "source\trank\ttarget\nкіт\t1\tcat\n"), Normalizer("en"))
