import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.text import paper_tokenizers
from gri.text.tokens import MAX_TOKEN_LENGTH, normalize, tokenize, tokenize_lines

WHOLE_WORDS = {
    "ta": "தமிழ் மொழி ஸ்\u200cரீ",
    "bn": "বাংলা ভাষা র\u200d্যাব বড়",
    "uk": "п'ять м’яч сімʼя",
}


@pytest.mark.parametrize("text", WHOLE_WORDS.values())
def test_words_stay_whole_and_match_a_dictionary(text):
    assert tokenize(f"({text.replace(' ', ', ')}).") == [normalize(word) for word in text.split()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("П’ЯТЬ пʼять п'ять", ["п'ять"] * 3),
        (unicodedata.normalize("NFD", "Café йод"), ["café", "йод"]),
        ("'quoted' dogs' 5'10", ["quoted", "dogs", "5", "10"]),
        ("hy\u00adphen ﬁne ＡＢ", ["hyphen", "fine", "ab"]),
        ("İstanbul", ["istanbul"]),
        ("ΟΔΟΣ", ["οδος"]),
        (f"a {'x' * (MAX_TOKEN_LENGTH + 1)} b", ["a", "b"]),
    ],
)
def test_spellings_of_a_word_come_out_as_one(text, words):
    assert tokenize(text) == words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(exclude_characters="\n"), max_size=5), min_size=1))
def test_lines_tokenise_together_as_they_do_apart(lines):
    apart = [token for line in lines for token in (*tokenize(line), "\n")]
    assert tokenize_lines("\n".join(lines)) == apart[:-1]


def test_moses_splits_as_the_papers_do_but_escapes_nothing():
    pytest.importorskip("sacremoses")
    tokens = paper_tokenizers.moses("en")("It’s well-known & true.")
    assert tokens == ["it", "'s", "well", "@-@", "known", "&", "true", "."]


@pytest.mark.parametrize(("name", "lang"), [("moses", "uk"), ("indic", "ta"), ("indic", "bn")])
def test_the_papers_tokenisers_keep_dictionary_words_whole(name, lang):
    pytest.importorskip({"moses": "sacremoses", "indic": "indicnlp"}[name])
    tokens = getattr(paper_tokenizers, name)(lang)(WHOLE_WORDS[lang] + "!")
    assert tokens == [*normalize(WHOLE_WORDS[lang]).split(), "!"]


@pytest.mark.parametrize("make", [paper_tokenizers.moses, paper_tokenizers.indic])
def test_a_missing_extra_is_named(make, monkeypatch):
    for module in ("sacremoses", "indicnlp.normalize.indic_normalize"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"`paper` extra: pip install .gri-lexicon\[paper\]"):
        make("ta")
