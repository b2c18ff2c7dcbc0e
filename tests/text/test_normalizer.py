import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.text import tokens
from gri.text.normalizer import Normalizer

languages = st.sampled_from([None, "en", "tr", "fr", "it", "fa", "yi", "sw", "uk"])
# Every character that some rule looks at, and then any other.
letters = st.sampled_from(
    "aIİiıJlΣΑеиѐЍгкс1২'’‘´ʻ`\"·-‐ .\n\u0300\u0301\u0306\u0307\u030c\u0323\u0345\u0654"
    "\u200b\u200c\u200d\u00ad\u034fـكکيیىَאּന്তো্ก\u1100\u1161ﬁﷺ™"
)
texts = st.lists(letters | st.characters(), max_size=12).map("".join) | st.lists(letters).map(
    "".join
)
seeded = settings(derandomize=True, deadline=None, max_examples=400)


@pytest.mark.parametrize(
    ("lang", "spellings"),
    [
        ("tr", "ısınma Isınma ISINMA"),
        ("az-Latn", "işıq İŞIQ I\u0307şıq i\u0307şıq"),
        (None, "istanbul İstanbul Istanbul"),
        (None, "вікно Вікно́ ВІ̀КНО́"),
        ("bg", "книга кни\u0300га кнѝга"),
        (None, "معلم مُعَلِّم مـعـلـم ﻣﻌﻠﻢ"),
        (None, "كتابي کتابی"),
        ("fa", "ميخواهم می\u200cخواهم مى\u200cخواهم"),
        (None, "שלום שָׁלוֹם שָׁל֖וֹם"),
        (None, 'צה״ל צה"ל'),
        (None, "2010 ২০১০ ۲۰۱۰ ٢٠١٠ २०१० ２０１０"),
        (None, "water wa\u00adter wa\u200bter \u202bwater\u202c wat\u2060er\ufe0f"),
        (None, "র্যাব র\u200d্যাব র\u200c্যাব"),
        (None, "അവൻ അവന്\u200d"),
        (None, "п'ять п’ять пʼять п`ять п´ять"),
        ("uz", "o'zbek oʻzbek o‘zbek"),
        (None, "будь-який Будь‑який будь‐яки́й"),
        ("ca", "col·legi coŀlegi"),
    ],
)
def test_spellings_of_one_word_are_one_token(lang, spellings):
    normalizer, words = Normalizer(lang), spellings.split(" ")
    assert normalizer.each(words) == [words[0]] * len(words)
    assert normalizer.tokenize(f"«{'», '.join(words)}.") == [words[0]] * len(words)


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        (None, "мій міи мїй"),
        (None, "все всё"),
        (None, "ѓ г ќ к с́ с ѝ и сѐ се"),
        (None, "sí si sı ano año"),
        (None, "على علي أمل امل آمل"),
        (None, "maße masse"),
        (None, "அது ஆது कल काल ज ज़"),
        (None, "അവന്\u200d അവന്"),
        ("yi", "אַ אָ א"),
        ("ps", "سړی سړي"),
    ],
)
def test_marks_that_make_another_letter_stay(lang, words):
    assert len(set(Normalizer(lang).tokenize(words))) == len(words.split())


@pytest.mark.parametrize(
    ("lang", "text", "words", "parts"),
    [
        ("fr", "L’église qu'il", "l église qu il", "l église qu il"),
        ("fr", "aujourd'hui", "aujourd'hui", "aujourd hui"),
        ("it", "dell'acqua", "dell acqua", "dell acqua"),
        (None, "l'église", "l'église", "l église"),
        ("en", "Harlem's well-known", "harlem's well-known", "harlem s well known"),
        ("uk", "м'яч будь-що", "м'яч будь-що", "м'яч будь що"),
        ("sw", "ng'ombe", "ng'ombe", "ng'ombe"),
        (
            None,
            "covid-19 2010-11 a--b c- x™",
            "covid-19 2010 11 a b c x",
            "covid 19 2010 11 a b c x",
        ),
        (None, "ភាសា\u200bខ្មែរ", "ភាសា ខ្មែរ", "ភាសា ខ្មែរ"),
    ],
)
def test_where_words_end(lang, text, words, parts):
    assert Normalizer(lang).tokenize(text) == words.split()
    assert Normalizer(lang).split(text) == parts.split()


def test_a_spelling_keeps_what_a_reader_would_miss():
    assert Normalizer().spelling("\u200cمی\u200cکُنم\u200c") == "می\u200cکُنم"
    assert Normalizer().spellings(words := ["вікно́", "২০১০", "п’ять", "և", "ทำ", "tsaⁿ"]) == words


@seeded
@given(texts, languages)
def test_normalising_twice_changes_nothing(text, lang):
    normalizer = Normalizer(lang)
    once, spelt = normalizer(text), normalizer.spelling(text)
    assert normalizer(once) == normalizer(spelt) == once
    assert normalizer.spelling(spelt) == spelt


@seeded
@given(texts, languages)
def test_composed_and_decomposed_text_is_the_same(text, lang):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert Normalizer(lang)(composed) == Normalizer(lang)(decomposed)


@seeded
@given(texts, languages)
def test_the_fast_paths_agree_with_tokenize(text, lang):
    normalizer = Normalizer(lang)
    words = normalizer.tokenize(text)
    assert [normalizer.fold(word) for word in normalizer.spelt_lines(text) if word != "\n"] == words
    assert normalizer.split(text) == [part for word in words for part in normalizer.parts(word)]
    assert normalizer(f"{text}\n{' ' * 3000}").startswith(f"{normalizer(text)}\n")


@seeded
@given(texts)
def test_version_1_is_the_released_rules_in_any_language(text):
    normalizer = Normalizer("tr", version=1)
    assert normalizer.readings(text) == [tokens.normalize(text)]
    assert normalizer.tokenize(text) == tokens.tokenize(text)


def test_a_newer_version_is_refused():
    with pytest.raises(InputError, match=r"normalization=4 .* upgrade"):
        Normalizer(version=4)


def test_a_look_up_loads_no_torch():
    code = (
        "import sys; from gri.data.vocabulary import Vocabulary; Vocabulary('я').find('Я́');"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
