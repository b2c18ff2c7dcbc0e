"""Text without spaces, from the segmenter to what `gri train` and `gri embed` read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gri.cli import main
from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.sources.files import files
from gri.data.task import Task
from gri.data.vector_files import read_vectors
from gri.text.normalizer import Normalizer
from gri.text.unspaced import Segmenter

CHINESE = "我们在北京大学学习自然语言处理。\n"


def words(lang, text, whole=()):
    normalizer = Normalizer(lang)
    return " ".join(normalizer.tokenize(Segmenter(normalizer, whole)(text)))


@pytest.fixture
def chinese(tmp_path):
    (tmp_path / "zh.txt").write_text(CHINESE * 20, encoding="utf-8")
    return tmp_path / "zh.txt"


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("ja", "私 は 東京 の 大学 で 歴史 を 学ぶ"),
        ("ja", "1990 年 の well-known な コンピューター ゲーム"),
        ("ja", "𠮷 と ルネ の 本"),  # one sign is beyond 16 bits, and ICU does not know the name
        ("zh-Hant", "我們 喜歡 音樂"),
        ("th", "ฉัน ชอบ น้ำตาล"),  # NFKC takes the last word's vowel apart
        ("lo", "ຂ້ອຍ ມັກ ໜັງສື"),
        ("km", "ខ្ញុំ នៅ ភ្នំពេញ"),
        ("my", "ကျွန်တော် ချင် တယ်"),
    ],
)
def test_words_are_found(lang, expected):
    assert words(lang, expected.replace(" ", "")) == Normalizer(lang)(expected)


def test_words_are_sudachis_in_a_plain_sentence():
    sudachi = pytest.importorskip("sudachipy").Dictionary().tokenizer("A")
    text = "京都の寺には多くの庭園と仏像がある"
    assert words("ja", text).split() == [each.surface() for each in sudachi.tokenize(text)]


@pytest.mark.parametrize(
    ("lang", "text", "whole", "expected"),
    [
        ("zh", "学习自然语言处理", ["自然语言", "自然语言处理"], "学习 自然语言处理"),
        ("zh", "我们喜欢音乐", ["欢音"], "我们 喜欢 音乐"),  # there by chance
        ("zh", "学习自然语言", ["习自然语"], "学 习自然语 言"),  # too long for chance
        ("ja", "東京都の大学", ["京都"], "東京 都 の 大学"),
        ("ja", "白いＸ線写真", ["x線写真"], "白い x線写真"),
        ("ja", "モデルの本", ["デル"], "モデル の 本"),
        ("th", "ฉันชอบน้ำตาลทราย", ["ชอบน้ำตาล"], "ฉัน ชอบน้ำตาล ทราย"),
    ],
)
def test_dictionary_words_are_kept_whole(lang, text, whole, expected):
    assert words(lang, text, whole) == Normalizer(lang)(expected)


def test_a_users_own_segmentation_stands():
    text = "我们 在 北京大学 学习 自然 语言 处理"
    assert words("zh", text, ["自然语言"]) == text


def test_spaces_between_phrases_are_no_segmentation():
    assert words("th", "ฉันชอบกิน ฉันชอบกิน") == "ฉัน ชอบ กิน ฉัน ชอบ กิน"


@given(st.text("東京大学のルネーฉันำ้ខ្ញុំa1-、 \n\u200b𠮷", max_size=30))
def test_only_spaces_are_added(text):
    normalizer = Normalizer("ja")
    cut = Segmenter(normalizer, ["大学の", "a東", "ルネ東京", "ฉนฉน"])(text)
    assert cut.replace(" ", "") == normalizer.spelling(text).replace(" ", "")


def test_half_a_character_is_a_gap():
    assert words("zh", "我们\ud800喜欢音乐") == "我们 喜欢 音乐"


def test_the_cache_tells_dictionaries_apart(chinese):
    def read(*whole):
        return load_corpus(chinese, lang="zh", whole_words=whole)

    assert "自然语言" not in read().vocabulary.words
    assert "自然语言" in read("自然语言").vocabulary.words
    assert read("自然语言", "london").folder == read("自然语言").folder


def test_runs_of_the_first_release_read_as_they_did(chinese):
    assert load_corpus(chinese, lang="zh", normalization=1).vocabulary.words == [CHINESE[:-2]]


def test_text_is_never_trained_on_unsegmented(chinese):
    chinese.write_text("A preface in English.\n" * 100 + chinese.read_text("utf-8") * 100, "utf-8")
    with pytest.raises(InputError, match=r"no spaces between its words.*data\.source_lang"):
        load_corpus(chinese)


@pytest.mark.parametrize("side", ["source", "target"])
def test_only_training_words_are_kept_whole(chinese, tmp_path, side):
    english, step = tmp_path / "en.txt", 1 if side == "source" else -1
    english.write_text("we study language at pku\n" * 20)
    parts = {
        "train": [("自然语言", "language")],
        "dev": [("北京大学", "pku"), ("学习", "study")],
        "test": [("我们在", "at"), ("我们", "we")],
    }
    for name, pairs in parts.items():
        rows = ["\t".join(pair[::step]) for pair in pairs]
        (tmp_path / name).write_text("\n".join(rows), encoding="utf-8")
    given = dict(zip(("source_text", "target_text"), (chinese, english)[::step], strict=True))
    given |= {name: tmp_path / name for name in parts} | {f"{side}_lang": "zh"}
    corpus = getattr(Task.read(files(**given)), side)
    assert " ".join(corpus.vocabulary) == "我们 在 北京 大学 学习 自然语言 处理"


def test_embed_segments(chinese, tmp_path):
    out = tmp_path / "zh.vec"
    main(["embed", f"text={chinese}", "lang=zh", f"out={out}", "dim=4", "epochs=1", "threads=1"])
    assert "学习" in read_vectors(out).vocabulary.words
