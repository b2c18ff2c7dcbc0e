"""LIFT, Toolbox, TEI and Apertium, and cells as people type them."""

import logging
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

import gri
from gri.commands import build
from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.sources.files import files
from gri.data.task import Task
from gri.formats.entries import Entry, Example, Sense
from gri.formats.pairs import read_contents, read_pairs
from gri.lexicon.lexicon import Lexicon
from gri.lexicon.sheets import read_edits
from tests.commands.running import QUICK, found, put

pytestmark = pytest.mark.usefixtures("here")


def form(lang, text):
    return f'<form lang="{lang}"><text>{text}</text></form>'


def gloss(lang, text):
    return f'<gloss lang="{lang}"><text>{text}</text></gloss>'


SAMPLES = {
    "mi.lift": f"""<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13"><entry id="w"><lexical-unit>{form("mi-fonipa", "ˈwaka")}{form("mi", "waka")}
</lexical-unit><variant>{form("mi", "vaka")}</variant>
<sense><grammatical-info value="n"/>{gloss("fr", "pirogue")}
{gloss("en", "canoe; <span>boat</span>")}
<example>{form("mi", "He waka.")}
<translation>{form("en", "A canoe.")}</translation></example></sense>
<sense><grammatical-info value="n"/>{gloss("en", "motor_car")}</sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit>{form("mi", "kore")}</lexical-unit></entry>
<entry><lexical-unit>{form("mi", "ika")}</lexical-unit><sense>{gloss("en", "fish")}</sense></entry>
</lift>""",
    "mi.db": r"""\_sh v3.0  400  MDF 4.0

\lx waka
\va vaka
\ps n
\sn 1
\ge canoe ;
boat
\gn pirogue
\xv He waka.
\xe A canoe.
\xn Une pirogue.
\sn 2
\ge motor.car

\lx ika
\ge fish
\gn poisson
""",
    "mri-eng.tei": """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "freedict-P5.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><entry><form><orth>waka</orth><orth>vaka</orth>
</form><gramGrp><pos>n</pos></gramGrp><sense><cit type="trans"><quote>canoe, boat</quote></cit>
<cit type="example"><quote>He waka.</quote><cit type="trans"><quote>A canoe.</quote></cit></cit>
</sense><sense><cit type="trans"><quote>motor car</quote></cit></sense></entry>
<entry><form><orth>ika</orth></form><sense><def>fish<note>any</note></def></sense></entry>
</body></text></TEI>""",
    "apertium-mri-eng.mri-eng.dix": """<dictionary><sdefs/><pardefs><pardef n="x">
<e><p><l>no</l><r>word</r></p></e></pardef></pardefs><section id="main" type="standard">
<e><p><l>waka<s n="n"/></l><r>motor<g><b/>car</g><s n="n"/><s n="sg"/></r></p></e>
<e r="RL"><p><l>ika<s n="n"/></l><r>cod<s n="n"/></r></p></e>
<e i="yes"><p><l>kore</l><r>none</r></p></e><e><re>[0-9]+</re><p><l/><r/></p></e>
<e><i>kiwi<s n="n"/></i></e></section></dictionary>""",
}
FIRST_SENSE = ("canoe", "boat"), "n", "", (Example("He waka.", "A canoe."),)


def sample(name):
    return put(name, SAMPLES[name])


@pytest.mark.parametrize("name", list(SAMPLES)[:3])
def test_entries_keep_their_senses_in_order_with_all_that_is_said_of_them(name):
    contents = read_contents(sample(name), langs=("mi", "en"))
    waka, ika = contents.entries
    assert waka[:3] == ("waka", (Sense(*FIRST_SENSE), Sense(("motor car",), "n")), ("vaka",))
    assert ika.translations == ("fish",)
    english = "canoe", "boat", "motor car"
    assert contents.pairs == [
        *((w, to) for w in ("waka", "vaka") for to in english),
        ("ika", "fish"),
    ]
    assert read_pairs(name, langs=("en", "mi"))[0] == ("canoe", "waka")
    keys = f"lexicon={name}", "source_lang=mi"
    assert found(["a canoe", "a fish"], ["waka", "ika", "vaka"], *keys) == [[1], [2], [1]]


def test_apertiums_entries_go_only_their_own_way():
    name = sample("apertium-mri-eng.mri-eng.dix")
    assert read_contents(name).pairs == [("waka", "motor car"), ("kiwi", "kiwi")]
    assert read_contents(name, langs=("en", "mi")).pairs[:2] == [
        ("motor car", "waka"),
        ("cod", "ika"),
    ]
    assert read_contents(name).entries[0].senses[0].part_of_speech == "n"


def test_the_languages_choose_the_glosses_and_the_columns_overrule_them(caplog):
    assert read_pairs(sample("mi.lift"), langs=("mri", "fr"))[0] == ("waka", "pirogue")
    assert read_pairs("mi.lift", columns=["mi-fonipa", "en"])[0] == ("ˈwaka", "canoe")
    with pytest.raises(InputError, match=r"nothing is in de: .* glosses in en, fr"):
        read_pairs("mi.lift", langs=("mi", "de"))
    with caplog.at_level(logging.INFO, "gri"):
        assert read_pairs(sample("mi.db"), langs=("mi", "fr"))[0] == ("waka", "pirogue")
    assert r"reading \lx with \gn" in caplog.text
    assert r"\ge 'motor.car', \gn 'poisson'" in caplog.text
    assert read_pairs("mi.db", columns=["lx", r"\ge"], langs=("mi", "fr"))[0] == ("waka", "canoe")
    only_ge = put("es.txt", r"\lx waka", r"\ge canoa")
    assert read_pairs(only_ge, langs=("mi", "es")) == [("waka", "canoa")]
    with pytest.raises(InputError, match=r"no marker is known to hold Spanish.*\\gn 'b', \\gr 'c'"):
        read_pairs(put("three", r"\lx a", r"\gn b", r"\gr c"), langs=("mi", "es"))


def test_several_dictionaries_make_one_lexicon_with_their_entries(no_report):
    table = put("my words.csv", "word,meaning,POS,Village", "rā,sun (star),n,Kawhia")
    texts = put("s", "waka vaka ika rā"), put("t", "canoe boat fish sun")
    keys = f"source_text={texts[0]}", f"target_text={texts[1]}", "source_lang=mi", "target_lang=en"
    listed = f"dictionary=[{sample('mi.db')},{table}]", "dictionary_columns=[[lx,ge],[]]"
    build.main([*keys, *listed, "experiment=baseline", "out=run", *QUICK])
    waka, _, sun = gri.load("run").lexicon.entries
    assert waka.senses[0] == Sense(*FIRST_SENSE)
    senses = (Sense(("sun",), "n", "sun (star)"),)
    assert sun == Entry("rā", senses, fields=(("Village", "Kawhia"),), line=2)
    assert found(["sun", "fish"], ["rā", "ika"], f"lexicon=[mi.db,{table}]") == [[1], [2]]


def test_a_variant_is_held_out_with_its_headword():
    records = (f"\\lx w{c}\n\\va v{c}\n\\ge t{c}" for c in "abcdefghijklmnop")
    text = " ".join(f"{first}{c}" for first in "wvt" for c in "abcdefghijklmnop")
    given = files(put("s", text), put("t", text), dictionary=put("d.sfm", *records))
    splits = Task.read(given, min_count=1).splits
    parts = [{to for _, to in part.pairs} for part in (splits.train, splits.dev, splits.test)]
    assert list(map(len, parts)) == [10, 3, 3]


def test_entities_are_neither_fetched_nor_expanded(here):
    secret = here / put("secret", "hidden")
    for declared in (f'SYSTEM "{secret.as_uri()}"', '"hidden"'):
        text = SAMPLES["mi.lift"].replace("<lift", f"<!DOCTYPE lift [<!ENTITY e {declared}>]><lift")
        with pytest.raises(InputError, match="entities such as &e; are not read"):
            read_pairs(put("x.lift", text.replace("fish", "&e;")), langs=("mi", "en"))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("%PDF-1.7", "PDF"),
        (r"{\rtf1 waka canoe}", "RTF"),
        ('<?xml version="1.0"?>\n<xliff version="1.2"/>', "XLIFF"),
        ('<doc id="1">\nwaka canoe\n</doc>', "XML with the root <doc>"),
        ("<languageproject version='7'>", "a FieldWorks project"),
        ("\\ref 1\n\\tx He waka\n\\mb he waka", "an interlinear text from Toolbox"),
        ("# text = waka\n1\twaka\twaka\tNOUN\t_\t_\t0\troot\t_\t_", "CoNLL-U"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHe waka", "a subtitle file"),
        ('msgid "canoe"\nmsgstr "waka"', "a gettext catalogue"),
        ('<tmx version="1.4"><body/></tmx>', "TMX"),
    ],
)
def test_another_format_is_refused_by_name(content, name):
    for read in (read_pairs, load_corpus):
        with pytest.raises(InputError, match=f"this is {name}.* not read as"):
            read(put("file.txt", content))


def test_a_dictionary_is_no_corpus_and_a_bible_no_dictionary():
    with pytest.raises(InputError, match="a Toolbox dictionary, which is not read as a corpus"):
        load_corpus(sample("mi.db"))
    with pytest.raises(InputError, match="USFM, which is not read as a dictionary"):
        read_pairs(put("ruth.sfm", r"\id RUT", r"\c 1", r"\v 1 words"))


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (r'<div><font color="green">noun</font><br>\n<b>canoe</b></div>', ["canoe"]),
        ("<ul><li>canoe</li><li>boat &amp; oar</li></ul>", ["canoe", "boat & oar"]),
        ("canoe（small）、boat【old】", ["canoe", "boat"]),
        ("canoe <n.> ⟨rare⟩ (of (red) wood)", ["canoe"]),
        ("قارب، زورق؛ مركب", ["قارب", "زورق", "مركب"]),
        ("ታንኳ፣ ጀልባ", ["ታንኳ", "ጀልባ"]),
        ("1. canoe 2. boat", ["canoe", "boat"]),
        ("canoe\nboat", ["canoe", "boat"]),
        ("**canoe**, [[boat]]", ["canoe", "boat"]),
    ],
)
def test_one_reader_takes_a_cell_of_seeds_or_of_corrections(cell, words):
    row = 'waka\t"{}"'.format(cell.replace('"', '""'))
    pairs = [("waka", word) for word in words]
    assert read_pairs(put("seeds.tsv", row, "ika\tfish"), phrases=True)[:-1] == pairs
    sheet = Path(put("sheet.tsv", "headword\tcorrection", row))
    assert list(read_edits(sheet, Lexicon()).accepted) == pairs


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("waka₁ waka₂ marama1 marama2 ika ta7", "waka waka marama marama ika ta7"),
        ("waka¹ waka² waka³ ika", "waka waka waka ika"),
        ("ska¹ ska² nda³² ki⁴ ta¹", "ska¹ ska² nda³² ki⁴ ta¹"),
        ("ta7 7am mp3 CO₂ ika", "ta7 7am mp3 CO₂ ika"),
    ],
)
def test_the_numbers_of_homographs_go_and_other_digits_stay(typed, words):
    rows = (f"{word}\tgloss{'s' * n}" for n, word in enumerate(typed.split()))
    assert [word for word, _ in read_pairs(put("d.tsv", *rows))] == words.split()


def test_a_merged_headword_has_all_its_senses():
    book = openpyxl.Workbook()
    for row in (["Words"], ["word", "gloss"], ["waka", "canoe"], [None, "car"], ["ika", "fish"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    book.save("d.xlsx")
    assert read_pairs("d.xlsx") == [("waka", "canoe"), ("waka", "car"), ("ika", "fish")]

    def cell(text, more=""):
        opening = f'<table:table-cell office:value-type="string"{more}>'
        return f"{opening}<text:p>{text}</text:p></table:table-cell>"

    spanned = cell("waka", ' table:number-rows-spanned="2"')
    rows = spanned + cell("canoe"), "<table:covered-table-cell/>" + cell("car")
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{each}="{prefix}:{each}:1.0"' for each in ("office", "table", "text"))
    with zipfile.ZipFile("d.ods", "w") as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:body><office:spreadsheet><table:table table:name="a">{table}</table:table>'
        end = "</office:spreadsheet></office:body></office:document-content>"
        ods.writestr("content.xml", f"<office:document-content {spaces}>{body}{end}")
    assert read_pairs("d.ods") == [("waka", "canoe"), ("waka", "car")]


def test_the_apostrophe_that_excel_hides_comes_back(caplog):
    book = openpyxl.Workbook()
    for row in (["au", "swim"], ["au", "current"], ["-ra", "true"]):
        book.active.append(row)
    for name in ("A1", "A3", "B3"):
        book.active[name].quotePrefix = True
    book.save("d.xlsx")
    assert read_pairs("d.xlsx") == [("'au", "swim"), ("au", "current"), ("-ra", "true")]
    assert "1 cells, such as 'au, were typed after an apostrophe" in caplog.text


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_dictionary_is_read_or_refused_and_never_crashes(name):
    draw, pieces = random.Random(name), re.findall(r"<[^>]*>|\\\w+|\w+|.|\n", SAMPLES[name])
    readable = 0
    for _ in range(300):
        with suppress(InputError):
            langs = draw.choice([("mi", "en"), ("en", "mi"), (None, None), ("qaa", "fr")])
            pairs = read_pairs(put(name, mutated(pieces, draw)), langs=langs, phrases=True)
            assert all(word and "\n" not in word for pair in pairs for word in pair)
            readable += 1
    assert readable > 10


def mutated(pieces, draw):
    pieces = list(pieces)
    for _ in range(draw.randint(1, 3)):
        at, other = draw.randrange(len(pieces)), draw.choice([*pieces, *"\\\0'\"(;\u202e"])
        pieces[at : at + draw.choice([0, 1, 1, 3])] = [other] * draw.choice([0, 1, 1])
    return "".join(pieces)


@pytest.mark.parametrize(
    ("name", "langs", "entries"),
    [
        ("lift/flex-semantic-domains.lift", ("tww", "en"), 810),
        ("lift/apalai.lift", ("apy", "en"), 136),
        ("lift/sango-one-entry.lift", ("sg", "fr"), 1),
        ("sfm/daakaka.sfm", ("bpa", "en"), 2167),
        ("sfm/bamadaba.txt", ("bm", "fr"), 13_135),
        ("tei/wol-fra.tei", ("wo", "fr"), 595),
        ("tei/swh-eng.tei", ("sw", "en"), 2658),
    ],
)
def test_real_dictionaries_have_the_entries_that_their_sources_count(
    shared_data, name, langs, entries
):
    contents = read_contents(shared_data / "formats" / name, langs=langs)
    assert len(contents.entries) == entries
    assert sum(bool(entry.translations) for entry in contents.entries) > 0.8 * entries


def test_a_real_apertium_dictionary_has_the_pairs_that_a_pattern_finds(shared_data):
    path = shared_data / "formats" / "dix" / "grn-spa.dix"
    text = re.sub("<!--.*?-->", "", path.read_text("utf-8"), flags=re.DOTALL)
    simple = set(re.findall(r"<e><p><l>(\w+)<s [^l]*</l><r>(\w+)<s ", text))
    assert len(simple) > 10_000
    assert simple <= set(read_contents(path, langs=("gn", "es")).pairs)


def test_bamadaba_as_it_is_gives_seeds_on_a_text_without_tones(shared_data):
    texts = (
        shared_data / "small" / "bm" / "bm.txt.xz",
        shared_data / "small" / "bm-fr" / "fr.txt.xz",
    )
    dictionary = shared_data / "formats" / "sfm" / "bamadaba.txt"
    given = files(*texts, dictionary=dictionary, source_lang="bm", target_lang="fr")
    task = Task.read(given, min_count=5, target_min_count=3)
    assert len(task.splits.train.known(task.source.vocabulary, task.target.vocabulary)) >= 2500
