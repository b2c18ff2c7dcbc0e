import pytest

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits, check_coverage, read_splits
from gri.data.vocabulary import Vocabulary

SOURCE, TARGET = (Vocabulary(f"{letter}{n}" for n in range(100)) for letter in "st")


@pytest.fixture
def pairs(tmp_path):
    def write(name, numbers, template="s{0} t{0}\n"):
        (tmp_path / name).write_text("".join(map(template.format, numbers)))
        return tmp_path / name

    return write


def words(part):
    return [int(word[1:]) for word in part.translations()]


def test_an_exact_match_comes_before_a_case_folded_one():
    vocabulary = Vocabulary(["Apple", "apple", "PARIS", "Paris", "п’ять", "café"])
    typed = ["Apple", "apple", "APPLE", "Paris", "paris", "П'ять", "cafe\u0301", "pear"]
    assert list(map(vocabulary.find, typed)) == [0, 1, 1, 3, 2, 4, 5, None]


def test_capitals_make_no_new_word_unless_the_vectors_are_cased():
    dictionary = Dictionary((("Polish", "T1"), ("polish", "t1"), ("polish", "t2")))
    assert dictionary.rows(Vocabulary(["polish"]), TARGET).tolist() == [[0, 1], [0, 2]]
    assert len(dictionary.translations(Vocabulary(["polish"]))) == 1
    assert len(dictionary.translations(Vocabulary(["polish", "Polish"]))) == 2


@pytest.mark.parametrize(("size", "ends"), [(9000, (5000, 6500, 8000)), (80, (50, 65, 80))])
def test_a_full_dictionary_is_cut_by_source_word_as_muse_is(size, ends, pairs):
    splits = read_splits(dictionary=pairs("full", range(size), "s{0} t{0}\ns{0} u{0}\n"))
    assert words(splits.train) == list(range(ends[0]))
    assert words(splits.test) == list(range(*ends[:2]))
    assert words(splits.dev) == list(range(*ends[1:]))
    assert len(splits.test.pairs) == 2 * (ends[1] - ends[0])


def test_dev_is_cut_outside_the_given_train_and_test(pairs):
    train, test, full = pairs("train", [0, 70]), pairs("test", [71]), pairs("full", range(80))
    splits = read_splits(train, test=test, dictionary=full)
    assert words(splits.dev) == [*range(65, 70), *range(72, 80)]


@pytest.mark.parametrize("key", ["train", "dictionary"])
def test_a_held_out_word_is_not_trained_on_whatever_its_case_or_answer(key, pairs, caplog):
    test = pairs("test", [1, 2], "S{0} other\n")
    splits = read_splits(**{key: pairs("seeds", range(5))}, test=test)
    assert words(splits.train) == [0, 3, 4]
    assert "2 source words" in caplog.text


def test_train_that_is_all_in_test_is_refused(pairs):
    with pytest.raises(InputError, match="all 3 train words are also in test"):
        read_splits(pairs("train", range(3)), test=pairs("test", range(3)))


def test_a_glossary_in_another_encoding_points_to_its_own_key(tmp_path):
    (tmp_path / "train").write_text("дім house", encoding="cp1251")
    assert read_splits(tmp_path / "train", encoding="cp1251").train.pairs == (("дім", "house"),)
    with pytest.raises(InputError, match=r"train: not utf-8 .* dictionary_encoding=cp1251"):
        read_splits(tmp_path / "train")


def test_reversed_columns_are_named(pairs):
    splits = read_splits(pairs("train", range(9), "t{0} s{0}\n"))
    with pytest.raises(InputError, match=r"train: .*wrong way round: 0 of 9 .* 9 would be"):
        check_coverage(splits, SOURCE, TARGET)


@pytest.mark.parametrize("name", ["train", "dev", "test"])
def test_no_covered_word_is_refused_with_the_counts(name):
    parts = {"train": Dictionary((("s1", "t1"),)), name: Dictionary((("s2", "x"), ("y", "z")))}
    with pytest.raises(
        InputError, match=f"no {name} word .* 1 of 2 source words and 0 of 2 target"
    ):
        check_coverage(Splits(**parts), SOURCE, TARGET)
