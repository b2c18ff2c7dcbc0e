"""Orthographies in which an apostrophe, a sign, a raised letter or a capital makes another word."""

import csv
import logging
import random
from pathlib import Path

import pytest

import gri
from gri.commands import build, export
from gri.core.errors import InputError
from gri.data.sources.files import files
from gri.data.task import Task
from gri.formats.pairs import read_pairs
from gri.formats.spelling import read_equivalents
from gri.text.normalizer import Normalizer
from tests.commands.running import QUICK, embedded, found, put

pytestmark = pytest.mark.usefixtures("here", "no_report")


def built(pairs, text, *keys, whole=True):
    """A run on these pairs and lines, and the rows of its export."""
    english = " ".join(to for _, to in pairs)
    names = (
        put("s.txt", *text),
        put("t.txt", english, english),
        put("d.tsv", *map("\t".join, pairs)),
    )
    named = (
        f"{key}={name}"
        for key, name in zip(
            ["source_text", "target_text", "dictionary" if whole else "train"], names, strict=True
        )
    )
    build.main([*named, "experiment=baseline", "checks=0", "out=run", *QUICK, *keys])
    export.main(["run=run", "seeds=true", "out=out.tsv"])
    with Path("out.tsv").open(encoding="utf-8") as sheet:
        return gri.load("run"), list(csv.DictReader(sheet, dialect="excel-tab"))


def read(pairs, text, **keys):
    english = " ".join(to for _, to in pairs)
    given = put("s.txt", *text), put("t.txt", english)
    return Task.read(files(*given, train=put("d.tsv", *map("\t".join, pairs)), **keys), min_count=1)


def test_a_glottal_stop_at_a_words_edge_is_a_letter():
    text = ["le naʼ yéetel le na", "ʻau 'au ‘au au"]
    assert embedded(text, "lang=yua") == {"le", "naʼ", "yéetel", "na", "ʻau", "au"}
    lexicon = put("lex.tsv", "naʼ\tmother", "na\thouse", "ʻau\tswim", "au\tcurrent")
    hits = found(
        ["mother", "house", "swim", "current"],
        ["naʼ", "na", "'au", "ʻau", "na’", "‘na’", "‘au"],
        *(f"lexicon={lexicon}", "source_lang=yua"),
    )
    assert hits == [[1], [2], [3], [3], [1], [2], [3]]


def test_the_dictionary_says_that_apostrophes_are_letters_and_quotation_marks_come_off():
    text = ["naʼ na' na’ na ha' ha", "ʻau 'au ‘au au", "‘kay nal,’ bej 'kay' “kay”", "‘na’’ 'nal.'"]
    source = read([("naʼ", "mother"), ("ʻau", "swim"), ("na", "house")], text).source
    counts = dict(zip(source.vocabulary.normalized, source.counts.tolist(), strict=True))
    assert counts == {"naʼ": 4, "ʼau": 3, "kay": 3, "nal": 2} | dict.fromkeys(
        ["na", "haʼ", "ha", "au", "bej"], 1
    )


def test_each_word_is_exported_once_and_as_it_was_typed():
    pairs = [
        ("naʼ", "mother"),
        ("na", "house"),
        ("puaʻa", "pig"),
        ("ʻāina", "land"),
        ("Pedro", "Peter"),
    ]
    _, rows = built(pairs, ["na’ na pua'a ‘āina pedro.", "na' na pua‘a 'āina"], "source_lang=haw")
    assert {(row["headword"], row["translation"]) for row in rows} == set(pairs)
    assert all(row["count"] and row["example"] for row in rows)


def test_signs_are_letters_by_a_key_or_by_the_headwords():
    text = ["o:nenhste kà:nen, t+ka k+ye t+k+", "˗kpa ꞊kpa kpa lɨ˜ lɨ 3:16"]
    assert embedded(text, "lang=moh", "letters=':+˜") == {
        *("o:nenhste", "kà:nen", "t+ka", "k+ye", "t+k+", "˗kpa", "꞊kpa", "kpa", "lɨ˜", "lɨ"),
        *("3", "16"),
    }
    words = ["o:nenhste", "k+ye", "˗kpa", "kpa"]
    english = ["corn", "tree", "river", "stone"]
    lexicon = put("lex.tsv", *map("\t".join, zip(words, english, strict=True)))
    assert found(english, words, f"lexicon={lexicon}", "source_lang=moh") == [[1], [2], [3], [4]]
    assert found(["k+ye", "k ye"], ["k+ye"], "lang=hch", "letters=+") == [[1]]


def test_the_key_overrides_the_headwords():
    pairs, text = [("k+ye", "tree"), ("o:nen", "corn"), ("a", "one")], ["k+ye o:nen a"]
    assert set(read(pairs, text).source.vocabulary) == {"k+ye", "o:nen", "a"}
    assert set(read(pairs, text, source_letters="+").source.vocabulary) == {"k+ye", "o", "nen", "a"}


def test_punctuation_and_the_hyphens_of_affixes_are_no_letters():
    pairs = [("ah!", "oh"), ("etc.", "etc"), ("-ra", "past"), ("ka-", "not"), ("so", "house")]
    task = read(pairs, ["-So ka ra, so! Ah! ah etc. so- so."])
    assert set(task.source.vocabulary) == {"so", "ka", "ra", "ah", "etc"}
    rows = task.source.vocabulary.rows([word for word, _ in pairs])
    assert (rows >= 0).tolist() == [True, True, False, False, True]


def test_raised_letters_are_other_letters():
    words = "tsaⁿ tsan kʷa kwa ndaᴬ ndaa ska³² ska¹"
    assert embedded([words], "lang=ctp") == set(words.split())
    lexicon = put("lex.tsv", "tsaⁿ\tday", "tsan\tsalt")
    assert found(["day", "salt"], ["tsaⁿ", "tsan"], f"lexicon={lexicon}") == [[1], [2]]


def test_a_capital_may_be_another_letter():
    assert len(embedded(["Sara sara kara Kara"], "lang=sa-Latn", "keep_case=true")) == 4
    keys = f"lexicon={put('lex.tsv', 'Sara,arrow', 'sara,lake')}", "source_keep_case=true"
    assert found(["arrow", "lake"], ["Sara", "sara"], *keys) == [[1], [2]]
    assert found(["Sara", "sara"], ["Sara", "sara"], "lang=sa", "keep_case=true") == [[1], [2]]


def test_a_run_and_its_search_keep_their_rules():
    pairs = [("Sara", "arrow"), ("sara", "lake"), ("k+ye", "tree")]
    run, _ = built(
        pairs, ["Sara sara k+ye"] * 2, "source_lang=sa", "target_lang=en", "source_keep_case=true"
    )
    assert [run.translate(word, 1)[0][0] for word, _ in pairs] == ["arrow", "lake", "tree"]
    words, english = zip(*pairs, strict=True)
    assert found(english, words, "lexicon=run", "candidates=1") == [[1], [2], [3]]
    keys = "lexicon=run", "candidates=1", "lang=sa", "stem=false"
    assert found(words, english, *keys) == [[1], [2], [3]]


def test_tibetan_words_stay_whole_and_lose_a_final_tsheg():
    clause, segmented = "ང་ཚོས་སློབ་གྲྭ་ལ་དཔེ་ཆ་ཀློག།", "སློབ་གྲྭ་ དཔེ་ཆ་ ཆུ་"
    assert embedded([segmented], "lang=bo") == {"སློབ་གྲྭ", "དཔེ་ཆ", "ཆུ"}
    pairs = [("སློབ་གྲྭ", "school"), ("དཔེ་ཆ་", "book"), ("ཆུ་", "water"), ("མེ།", "fire")]
    vocabulary = read(pairs, [clause, "ཆུ་མེ།"]).source.vocabulary
    assert set(vocabulary) == {"ང", "ཚོས", "སློབ་གྲྭ", "ལ", "དཔེ་ཆ", "ཀློག", "ཆུ", "མེ"}
    keys = f"lexicon={put('lex.tsv', *map(chr(9).join, pairs))}", "source_lang=bo"
    hits = found([to for _, to in pairs], ["སློབ་གྲྭ", "དཔེ་ཆ", "ཆུ", "མེ", clause], *keys)
    assert hits == [[1], [2], [3], [4], [1, 2]]


@pytest.mark.parametrize("clause", ["ꦲꦏꦸꦩꦔꦤ꧀ꦱꦼꦒ", "ᨾᨶᩩᩔ᩼ᨴ᩠ᨦᩢᩉᩖᩣ᩠ᨿᨠᩮ᩠ᨯᩨᨾᩣ", "ꊿꂷꃅꄿꐨꐥꌅꅍꀂꏽ"])
def test_any_script_without_spaces_is_noticed(clause):
    with pytest.raises(InputError, match="no spaces between its words"):
        embedded([clause] * 3, "lang=jv")
    assert len(embedded([f"{clause[:2]} {clause[:3]}"] * 3, "lang=jv")) == 2


def test_tone_marks_that_the_text_lacks_are_ignored_and_it_is_said(caplog):
    pairs = [("bá", "mother"), ("bà", "goat"), ("mɔ̀gɔ", "person"), ("só", "house"), ("jí", "water")]
    with caplog.at_level(logging.INFO, "gri"):
        run, rows = built(pairs, ["ba mɔgɔ so", "ba so"])
    assert "4 of 5 words are in the text" in caplog.text
    assert "4 are matched without tone or length marks: bá as ba" in caplog.text
    assert {(row["headword"], row["translation"]) for row in rows} == set(pairs)
    assert {to for to, _ in run.translate("ba", 2)} == {"mother", "goat"}
    assert [run.translate(word, 1)[0][0] for word in ("bá", "bà", "mɔgɔ")] == [
        "mother",
        "goat",
        "person",
    ]


def test_words_that_the_text_keeps_apart_are_not_merged():
    pairs = [("papá", "dad"), ("sí", "yes"), ("él", "he"), ("si", "if"), ("año", "year")]
    vocabulary = read(pairs, ["papa sí si él el ano"]).source.vocabulary
    assert (vocabulary.rows(["papá", "año", "sí", "si"]) >= 0).tolist() == [
        False,
        False,
        True,
        True,
    ]


def test_homographs_that_differ_in_tone_are_never_on_both_sides_of_a_split():
    given = put("s.txt", "ba so ji"), put("t.txt", "mother goat house water")
    train, dev = put("train", "bá mother", "só house"), put("dev", "bà goat", "jí water")
    splits = Task.read(files(*given, train=train, dev=dev), min_count=1).splits
    assert splits.train.pairs == (("só", "house"),)


def test_a_querys_words_are_matched_without_marks_too():
    toned = f"lexicon={put('toned.tsv', 'bá,mother', 'bà,goat', 'só,house')}"
    assert found(["mother", "goat", "house"], ["ba", "bà", "sò"], toned) == [[1, 2], [2], []]
    assert found(["mother"], ["bá"], f"lexicon={put('plain.tsv', 'ba,mother')}") == [[1]]
    assert found(["ba", "so"], ["bá"], "lang=bm") == [[1]]
    assert found(["papa", "sí"], ["papá"], "lang=es", "stem=false") == [[]]


NAHUATL = ["ch,ch", "qu,k", "c,k", "ce,se", "ci,si", "z,s", "hu,u", "uh,u", "w,u", "h,j", "ll,l"]


def test_a_users_spellings_count_as_one_and_each_is_shown_as_it_was_written(caplog):
    pairs = [("kuali", "good"), ("siuatl", "woman"), ("chichi", "dog"), ("kali", "house")]
    text = ["cuali cihuatl chichi calli huan"] * 2
    with caplog.at_level(logging.INFO, "gri"):
        read(pairs, text)
    assert (
        "text hardly has, which spelling= can equate: kuali (k), siuatl (s), kali (k)"
        in caplog.text
    )
    run, rows = built(pairs, text, f"source_spelling={put('rules.csv', *NAHUATL)}")
    assert {row["headword"]: row["forms"] for row in rows} == {
        **{
            "kuali": "cuali",
            "siuatl": "cihuatl",
            "chichi": "chichi",
            "kali": "calli",
            "huan": "huan",
        }
    }
    assert run.translate("cualli", 1)[0][0] == "good"


@pytest.mark.parametrize(
    "lines",
    [
        ["qu k", "h ∅"],
        ["Old and new spellings", "From;To", "", "qu;k", "h;"],
        ["# mine", "qu\tk\tbefore e and i", "h\t"],
    ],
)
def test_a_file_of_spellings_as_people_type_it(lines):
    assert read_equivalents(Path(put("rules", *lines))) == (("qu", "k"), ("h", ""))


def test_rules_cannot_make_a_word_grow_or_vanish():
    rules = Normalizer(equivalents=(("a", "aa"), ("h", ""), ("ab", "ba"), ("\u0303", "")))
    assert rules.each(["taaata", "hh", "ñah"]) == ["tata", "hh", "na"]


def test_the_nahuatl_dictionary_meets_its_bible(shared_data):
    folder = shared_data / "small" / "nhe"
    given = folder / "nhe.txt.xz", shared_data / "small" / "bibles" / "en.bsb.txt.xz"
    rules = put("rules.csv", *NAHUATL, "◌́,∅", "◌̄,∅")

    def covered(**keys):
        task = Task.read(files(*given, train=folder / "nhe-en.train.tsv", **keys), min_count=3)
        return (task.source.vocabulary.rows(set(task.splits.own_words(0))) >= 0).sum()

    assert covered(source_spelling=rules) > 200
    with pytest.raises(InputError, match=r"know 53 of 2738 source words.* give source_spelling="):
        covered()


def test_the_likeliest_cause_is_given_for_words_that_are_not_found(caplog):
    pairs = [("so", "house"), ("lëf", "thing"), ("dem", "go"), ("-ra", "past"), ("jang", "read")]
    given = put("s.txt", "so so lef lef dem jangal jangal"), put("t.txt", "house house")
    with caplog.at_level(logging.INFO, "gri"):
        Task.read(files(*given, train=put("d", *map("\t".join, pairs))), min_count=2)
    assert "d: 1 of 5 words are in the text, and give 1 seeds" in caplog.text
    for cause in ("can equate: lëf (lef)", "min_count=: dem", "alone: -ra", "words: jang (jangal)"):
        assert cause in caplog.text


# Letters, and the signs that an orthography may put before, among and after them.
SCRIPTS = {
    "Latin with glottal stops": ("aeiklmnpuāū", "ʻ'", "ʼ’'ꞌ", "ʼ'’"),
    "Latin with signs": ("aeɛɨŋɔkmt", "+˗꞊!@=", ":+·=!/._", "+:˜^=$"),
    "Latin with tones": (["á", "à", "ɛ̌", "ɔ̄", "k", "n", "ⁿ", "ʷ", "t"], "ˈ", "³7-ː", "³²7˥ː"),
    "Cyrillic": (["а", "о́", "к", "ӏ", "ӧ", "ш", "ӈ", "Т"], "", "'’ʼ`-1", "'ʼ1"),
    "Greek": (["α", "ή", "κ", "λ", "ῶ", "ν"], "'", "-", "ς’"),
    "Arabic": (["ب", "تَ", "ک", "ی", "ݧ", "مُ", "ل"], "", "\u200c", "ة"),
    "Hebrew": (["שָׁ", "ל", "וֹ", "ב", "ג"], "", '״"׳־', "׳'"),
    "Devanagari": (["क", "कि", "ज़", "र्", "मां", "ल"], "", "-ऽ\u200d", "ः:ॽ"),
    "Ethiopic": ("ሀለመሰቀበተ", "", "-", ""),
    "Armenian": ("աբգևմն", "", "՚՛-", "՚"),
    "Syllabics": ("ᐊᑲᒪᓇᐃᔭ", "ᐧ", "ᐦᐧ", "ᐤᐟ"),
    "Tibetan": (["ཆུ", "མེ", "སློབ", "ང"], "", "་", "་།"),
    "Mongolian": (["ᠠ", "ᠨ\u180b", "ᠮ", "ᠭ", "ᠤ"], "", "\u180e", ""),
    "Adlam": ("𞤀𞤢𞤣𞤤𞤥𞤦", "", "𞥋'", "𞥄"),
    "Hangul": ("가나다말글", "", "-", ""),
    "private use": ("akt\uf20e", "", "\uf21a", "\uf21a"),
}
AROUND = ["{}", "{}, ", "{}. ", "({}) ", "“{}” ", "«{}» ", '"{}" ', "— {}; "]


@pytest.mark.parametrize("script", SCRIPTS)
def test_any_headword_is_found_in_running_text_and_exported_as_it_was_typed(script):
    draw, (letters, *signs) = random.Random(script), SCRIPTS[script]

    def sometimes(choices):
        return draw.choice(choices) if choices and draw.random() < draw.choice([0.02, 0.5]) else ""

    def word():
        first, second = ("".join(draw.choices(letters, k=2)) for _ in range(2))
        return sometimes(signs[0]) + first + sometimes(signs[1]) + second + sometimes(signs[2])

    english = ["".join(draw.choices("abcdefgh", k=9)) for _ in range(300)]
    typed = put("typed.tsv", *(f"{word()}\t{to}" for to in english))
    accepted = read_pairs(typed, columns=[1, 2])
    pairs = list({Normalizer()(word): (word, to) for word, to in accepted}.values())
    text = [draw.choice(AROUND).format(word) + " " for word, _ in pairs * 2]
    lines = ["".join(text[at : at + 6]) for at in range(0, len(text), 6)]
    # Words that are drawn to be scored must not shape the segmentation that they are scored on.
    run, rows = built(pairs, lines, "dictionary_columns=[1,2]", whole=script != "Tibetan")
    vocabulary = run.translator.space.source.vocabulary
    assert len(pairs) > 100
    assert [word for word, _ in pairs if vocabulary.find(word) is None] == []
    exported = {row["headword"] for row in rows if row["count"]}
    assert [word for word, _ in pairs if not {word, f"'{word}"} & exported] == []
