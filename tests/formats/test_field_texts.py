"""USFM, Paratext, FLExText, ELAN and TMX, as corpora and as aligned text."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from translate.storage.tmx import tmxfile

from gri.core.errors import InputError
from gri.data.corpus_files import corpus_blocks
from gri.data.parallel.text import ParallelText
from tests.commands.running import embedded, put
from tests.formats.test_field_dictionaries import mutated

pytestmark = pytest.mark.usefixtures("here")

USFM = r"""\id RUT A sample
\h Ruth
\mt1 The Book
\ip An introduction.
\c 1
\s1 A heading
\r (Mark 1:1)
\d A title
\p
\v 1 The \w fisher|strong="G0231"\w* mended his net.\f + \fr 1:1 \ft Some read rope.\f*
\q1
\v 2 Then he \add slowly\add* \fig A boat|src="a.png"\fig*
\q2 rowed home.\x - \xt Mark 2:2\x*
\s1 Another
\v 3-4 He ate.\f + \ft A note with no end
\v 5 He slept."""
VERSES = ["The fisher mended his net.", "Then he slowly rowed home.", "He ate.", "He slept."]
FLEXTEXT = """<document version="2"><interlinear-text><item type="title" lang="mi">Title</item>
<paragraphs><paragraph><phrases><phrase><item type="segnum" lang="en">1</item><words>
<word><item type="punct" lang="mi">“</item></word><word><item type="txt" lang="mi">He</item>
<morphemes><morph><item type="txt" lang="mi">he-</item></morph></morphemes>
<item type="gls" lang="en">DET</item></word><word><item type="txt" lang="mi">waka</item></word>
<word><item type="punct" lang="mi">.”</item></word></words>
<item type="gls" lang="en">A canoe.</item>
</phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""
TMX = """<tmx version="1.4"><header/><body>
<tu><tuv xml:lang="EN-GB"><seg>A <bpt i="1">&lt;b&gt;</bpt>
canoe<ept i="1">&lt;/b&gt;</ept>.</seg></tuv><tuv xml:lang="fr"><seg>Une pirogue.</seg></tuv>
<tuv xml:lang="mi"><seg>“He waka.”</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu>
</body></tmx>"""


def tier(name, kind, *said, parent=""):
    key = "ANNOTATION_REF" if parent else "TIME_SLOT_REF1"
    tag = "REF_ANNOTATION" if parent else "ALIGNABLE_ANNOTATION"
    inside = "".join(
        f'<ANNOTATION><{tag} ANNOTATION_ID="{name}{at}" {key}="{parent or "t"}{at}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        for at, text in said
    )
    return (
        f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}" PARENT_REF="{parent}">'
        + inside
        + "</TIER>"
    )


ELAN = f"""<ANNOTATION_DOCUMENT VERSION="3.0"><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1"/>
<TIME_SLOT TIME_SLOT_ID="t2"/><TIME_SLOT TIME_SLOT_ID="t3"/></TIME_ORDER>
{tier("ref@A", "ref", (1, "s.1"), (3, "s.3"))}{tier("ref@B", "ref", (2, "s.2"))}
{tier("tx@A", "line", (1, "He waka"), (3, "Ae"), parent="ref@A")}
{tier("tx@B", "line", (2, "He ika"), parent="ref@B")}
{tier("ft@A", "free", (1, "A canoe"), parent="tx@A")}{tier("w@A", "w", (1, "He"), parent="tx@A")}
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="w" CONSTRAINTS="Symbolic_Subdivision"/>
</ANNOTATION_DOCUMENT>"""


def lines(path, field=None, lang=None):
    return [*filter(None, "".join(corpus_blocks(Path(path), None, 100, field, lang)).split("\n"))]


def aligned(source, target):
    return ParallelText.read(Path(source), Path(target)).lines


def both(path, langs=("mi", "en")):
    return ParallelText.named_in({"parallel": Path(path)}, langs, None).lines


def test_usfm_gives_its_verses_alone():
    assert lines(put("ruth.txt", USFM)) == VERSES
    assert embedded([USFM], "lang=en") == set(re.findall("[a-z]+", " ".join(VERSES).lower()))


def test_usx_is_the_same():
    body = (
        '<para style="s1">Head</para><para style="p"><verse number="1" style="v"/>He<note>x</note>'
    )
    usx = f'<usx version="3.0"><book code="RUT"/><chapter number="1"/>{body} ate.'
    usx += '<verse eid="1"/></para></usx>'
    assert lines(put("ruth.usx", usx)) == ["He ate."]


def test_a_paratext_folder_gives_its_books_alone():
    put("project/08RUTxyz.SFM", USFM)
    put("project/08RUTxyz.BAK", USFM)
    put("project/A9GLOxyz.SFM", r"\id GLO", r"\p A glossary")
    for name in (
        "Settings.xml",
        "Notes_A.xml",
        "custom.sty",
        "hyphenatedWords.txt",
        "shared/a.txt",
    ):
        put(f"project/{name}", "<Anything version='1'/>" if "xml" in name else "other words")
    assert lines("project") == VERSES


def test_bibles_are_joined_by_verse_where_some_are_merged_or_missing():
    other = "\\c 1\n\\p \\v 1-2 uno dos \\v 3 tres \\v 4a cuatro \\v 4b y más \\v 5 \\v 6 seis"
    by_ids = put("ids.tsv", "Rut 1:4\tcuatro y más", "RUT 1:3\ttres", "RUT 1:1-2\tuno dos")
    for source in (put("08RUTes.sfm", other), by_ids):
        assert aligned(source, put("en.usfm", USFM)) == [
            ("RUT 1:1-2", "uno dos", " ".join(VERSES[:2])),
            ("RUT 1:3-4", "tres cuatro y más", "He ate."),
        ]
    with pytest.raises(InputError, match=r"shares no verse .* start at GEN 1:1 and at RUT 1:1"):
        aligned(put("gen.usfm", USFM.replace("RUT", "GEN")), "en.usfm")
    with pytest.raises(InputError, match=r"plain\.txt: has no verses to join"):
        aligned(put("plain.txt", *VERSES), "en.usfm")


def test_a_psalm_whose_title_is_a_verse_is_put_in_step():
    sizes = [3, 20, 5, 14, 2, 9]
    english = (f"PSA 3:{n}\t{'word ' * size}" for n, size in enumerate(sizes, 1))
    hebrew = (f"PSA 3:{n}\t{'mot ' * size}" for n, size in enumerate([8, *sizes], 1))
    pairs = aligned(put("fr", *hebrew), put("en", *english))
    assert [(len(a.split()), len(b.split())) for _, a, b in pairs] == [(n, n) for n in sizes]


def test_lines_with_ids_are_joined_by_them():
    pairs = aligned(
        put("a", "s2\tdos", "s1\tuno", "s4\tx"), put("b", "s1\tone", "s3\ty", "s2\ttwo")
    )
    assert pairs == [("s2", "dos", "two"), ("s1", "uno", "one")]


def test_a_carriage_return_inside_a_line_does_not_end_it():
    Path("a").write_bytes(b"uno\ndos\rtres\ncuatro\n")
    Path("mac").write_bytes(b"one\rtwo three\rfour\r")
    pairs = [(a.split(), b) for _, a, b in aligned("a", "mac")]
    assert pairs == [(["uno"], "one"), (["dos", "tres"], "two three"), (["cuatro"], "four")]


@pytest.mark.parametrize(
    "content",
    [FLEXTEXT, TMX, "“He waka.”\tA canoe.", "Id,English,Maori\nS1,A canoe.,“He waka.”"],
    ids=["FLExText", "TMX", "two columns", "a header"],
)
def test_one_file_may_hold_both_sides(content):
    assert [line[1:] for line in both(put("file", content))] == [("“He waka.”", "A canoe.")]


def test_flextext_and_elan_give_what_was_said():
    assert lines(put("a.flextext", FLEXTEXT)) == ["“He waka.”"]
    put("talks/a.pfsx", "<preferences version='1'/>")
    assert lines(Path(put("talks/a.eaf", ELAN)).parent) == ["He waka", "He ika", "Ae"]
    assert lines("talks", "ft") == ["A canoe"]
    with pytest.raises(InputError, match=r"no tier is named x; .* tx 'He ika', ft 'A canoe'"):
        lines("talks", "x")


@pytest.mark.parametrize(
    "content", [USFM, FLEXTEXT, ELAN, TMX], ids=["USFM", "FLEx", "ELAN", "TMX"]
)
def test_a_damaged_text_is_read_or_refused_and_never_crashes(content):
    draw, pieces = random.Random(0), re.findall(r"<[^>]*>|\\\w+|\w+|.|\n", content)
    good, readable = put("good.usfm", USFM.upper().replace("\\V", "\\v").replace("\\C", "\\c")), 0
    for _ in range(100):
        path = put("file", mutated(pieces, draw))
        for read in (lines, both, lambda path: aligned(path, good)):
            with suppress(InputError):
                readable += bool(read(path))
    assert readable > 5


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *(("usfm/08RUTBSB.usfm", 85), ("usfm/42MRKBSB.usfm", 673), ("usfm/21ECCBSB.usfm", 222)),
        *(("usfm/08RUTwolKYG.SFM", 85), ("usfm/WEB-PT", 132), ("flextext/apalai.flextext", 61)),
        ("eaf/phonfieldwork.eaf", 8),  # of 12, since four are empty
    ],
)
def test_real_texts_have_the_lines_that_their_sources_count(shared_data, name, count):
    assert len(lines(shared_data / "formats" / name)) == count


def test_a_real_elan_file_gives_its_transcription(shared_data):
    path = shared_data / "formats" / "eaf" / "komi-izhva.eaf"
    tiers = re.findall(r'TIER_ID="orth@.*?</TIER>', path.read_text("utf-8"), re.DOTALL)
    said = re.findall("<ANNOTATION_VALUE>([^<]+)", "".join(tiers))
    assert sorted(lines(path, lang="kpv")) == sorted(" ".join(each.split()) for each in said)


def test_real_aligned_texts(shared_data):
    folder = shared_data / "formats"
    assert len(aligned(folder / "usfm/08RUTwolKYG.SFM", folder / "usfm/08RUTBSB.usfm")) == 85
    units = tmxfile.parsefile(str(path := folder / "tmx" / "tico19.en-ln.tmx")).units
    theirs = {(" ".join(unit.target.split()), " ".join(unit.source.split())) for unit in units}
    assert {line[1:] for line in both(path, ("ln", "en"))} == {(a, b) for a, b in theirs if a != b}
