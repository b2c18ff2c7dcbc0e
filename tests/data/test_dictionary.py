import pytest

from gri.core.errors import InputError
from gri.data.coverage import check_coverage
from gri.data.dictionary import Dictionary, Splits, read_splits
from gri.data.vocabulary import Vocabulary
from gri.text.normalizer import Normalizer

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
    splits = read_splits(
        dictionary=pairs("full", range(size), "s{0} t{0}\ns{0} u{0}\n"), split="muse"
    )
    assert not splits.set_aside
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


def test_words_that_the_papers_split_drops_are_counted(pairs, caplog):
    read_splits(dictionary=pairs("full", range(8000)), split="muse")
    splits = read_splits(dictionary=pairs("full", range(9000)))
    assert len(splits.train.pairs + splits.set_aside) == 9000
    assert not caplog.text
    read_splits(dictionary=pairs("full", range(9000)), split="muse")
    assert "1,000 of 9,000 source words are not used: split=muse" in caplog.text


@pytest.mark.parametrize(("size", "sizes"), [(9000, [6000, 1500, 1500]), (80, [50, 15, 15])])
def test_split_all_uses_every_word_once(size, sizes, pairs, caplog):
    splits = read_splits(dictionary=pairs("full", range(size)), split="all")
    parts = [words(part) for part in (splits.train, splits.dev, splits.test)]
    assert list(map(len, parts)) == sizes
    assert sorted(word for part in parts for word in part) == list(range(size))
    assert not caplog.text


def test_split_all_draws_from_the_whole_of_a_sorted_glossary(pairs):
    splits = read_splits(dictionary=pairs("full", range(1000), "s{0:03} t{0}\n"), split="all")
    for part in (splits.train, splits.dev, splits.test):
        assert {word // 100 for word in words(part)} == set(range(10))


def test_split_all_depends_on_neither_order_nor_answers(pairs):
    one = read_splits(dictionary=pairs("one", range(200)), split="all")
    other = read_splits(dictionary=pairs("other", range(199, -1, -1), "S{0} x\n"), split="all")
    assert (words(one.test), words(one.dev)) == (words(other.test)[::-1], words(other.dev)[::-1])


def test_split_all_holds_out_only_what_is_not_given(pairs):
    given = {"dev": pairs("dev", [0, 1]), "test": pairs("test", [2])}
    splits = read_splits(dictionary=pairs("full", range(80)), split="all", **given)
    assert words(splits.train) == list(range(3, 80))


def test_beside_train_the_dictionary_only_supplies_dev_and_says_so(pairs, caplog):
    splits = read_splits(pairs("train", [0]), dictionary=pairs("full", range(80)), split="all")
    assert (words(splits.train), words(splits.dev)) == ([0], list(range(65, 80)))
    assert "64 of 80 source words are not used: beside data.train" in caplog.text


@pytest.mark.parametrize(
    ("seed", "held_out", "lang"),
    [("вікно́", "вікно", None), ("Ilık", "ılık", None), ("l'eau", "eau", "fr")],
)
def test_no_spelling_of_a_test_word_is_trained_on(seed, held_out, lang, tmp_path):
    (tmp_path / "train").write_text(f"{seed} a\nother b", "utf-8")
    (tmp_path / "test").write_text(f"{held_out} c", "utf-8")
    splits = read_splits(tmp_path / "train", test=tmp_path / "test", rules=(Normalizer(lang),) * 2)
    assert splits.train.pairs == (("other", "b"),)


def test_a_column_of_another_language_is_refused_unless_it_was_chosen(tmp_path, caplog):
    rows = [f"s{n},{'t1' if n == 1 else f'reading{n}'},t{n}\n" for n in range(50)]
    (tmp_path / "train").write_text("".join(rows))
    with pytest.raises(InputError, match=r"few train words .* 1 of 50 target words.*'s0 reading0'"):
        check_coverage(read_splits(tmp_path / "train"), SOURCE, TARGET)
    check_coverage(read_splits(tmp_path / "train", columns=[1, 3]), SOURCE, TARGET)
    assert not caplog.text
    check_coverage(read_splits(tmp_path / "train", columns=[1, 2]), SOURCE, TARGET)
    assert "few train words" in caplog.text


def test_few_known_source_words_refuse_seeds_but_only_warn_of_a_test(caplog):
    rare = Dictionary((("s1", "t1"), *((f"rare{n}", f"t{n}") for n in range(50))))
    check_coverage(Splits(Dictionary((("s2", "t2"),)), test=rare), SOURCE, TARGET)
    assert "few test words are covered: 1 of 51" in caplog.text
    with pytest.raises(InputError, match="few train words"):
        check_coverage(Splits(rare), SOURCE, TARGET)
