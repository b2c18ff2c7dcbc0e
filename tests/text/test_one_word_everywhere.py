"""However a word is written, training, dictionaries, `translate` and BM25 take it for one word."""

import random
import unicodedata

import pytest
import torch

from gri.clir.search.analysis import Analyzer
from gri.data.corpus import load_corpus
from gri.data.dictionary import read_dictionary
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.induction.retrieval import CslsTranslator
from gri.induction.space import SharedSpace

WORDS = 40
# Each letter of a language's test words, in the ways that it may be written.
LETTERS = {
    "tr": ["ı I", "i İ", "ş Ş", "k K ｋ", "7 ７"],
    "uk": ["і І і́", "о О о̀", "й Й", "м'я м’я МʼЯ", "к-т К‑Т"],
    "fa": ["ک ك کِ", "ی ي یـ", "م مُ ﻣ", "بر ب\u200cر", "2 ۲ ٢"],
    "he": ["ש שָׁ", "ב בּ", "ו וֹ", 'ה״ל ה"ל'],
    "bn": ["র্য র\u200d্য", "কো", "ড়", "2 ২"],
    "fr": ["é É", "œ Œ", "fi ﬁ FI", "a-b A‐B"],
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("lang", LETTERS)
def test_a_word_normalises_alike_in_all_four_places(lang, seed, tmp_path):
    draw = random.Random(seed)
    words = sorted({tuple(draw.choices(LETTERS[lang], k=4)) for _ in range(WORDS)})

    def written(word):
        invisible = draw.choice(["", "\u00ad", "\u200f", "\u2060"])
        text = invisible.join(draw.choice(letter.split()) for letter in word)
        return unicodedata.normalize(draw.choice(["NFC", "NFD"]), text)

    text = "\n".join(f"{written(word)}, «{written(word)}» {written(word)}." for word in words)
    (tmp_path / "corpus").write_text(text, "utf-8")
    corpus = load_corpus(tmp_path / "corpus", min_count=3, lang=lang)
    rows = [corpus.vocabulary.find(written(word)) for word in words]
    assert len(set(rows) - {None}) == len(words)
    assert corpus.counts[rows].min() >= 3

    target = Vocabulary(f"t{row}" for row in range(len(corpus.vocabulary)))
    lines = [f"{written(word)}\tt{row}\n" for word, row in zip(words, rows, strict=True)]
    (tmp_path / "dictionary").write_text("".join(lines), "utf-8")
    dictionary = read_dictionary(tmp_path / "dictionary", rules=(corpus.vocabulary.normalizer,) * 2)
    assert dictionary.known(corpus.vocabulary, target) == [(row, row) for row in rows]

    axes = torch.eye(len(target))
    space = SharedSpace.of_mapped(Vectors(corpus.vocabulary, axes), Vectors(target, axes))
    ranked = CslsTranslator(space).rank([written(word) for word in words], 1)
    assert [candidates[0][0] for candidates in ranked] == [f"t{row}" for row in rows]

    analyzer, normalizer = Analyzer(lang, stem=False), corpus.vocabulary.normalizer
    for word, row in zip(words, rows, strict=True):
        assert analyzer.terms(written(word)) == normalizer.parts(corpus.vocabulary.normalized[row])
