"""A lexicon in LIFT goes back to FieldWorks with nothing changed or lost."""

import pytest
from lxml import etree

import gri
from gri.formats.pairs import read_pairs
from gri.glossary.entries import Entry, Glossary
from gri.glossary.writers.lift import write_lift

pytestmark = pytest.mark.usefixtures("here", "no_report")

ENTRY = """<entry id="e{n}" dateModified="2020-01-02T03:04:05Z"><!-- checked -->
<lexical-unit><form lang="uk"><text>{word}</text></form></lexical-unit>
<field type="Tone"><form lang="en"><text>H <span class="x">L</span></text></form></field>
<sense id="s{n}"><gloss lang="en"><text>{to}</text></gloss></sense></entry>"""


def parts(path):
    root = etree.parse(str(path)).getroot()
    return [dict(root.attrib), *(etree.tostring(each, with_tail=False) for each in root)]


def test_suggestions_follow_the_users_entries_with_stable_ids(language, mapped, here):
    pairs = list(language.right.items())[:60]
    entries = (ENTRY.format(n=n, word=word, to=to) for n, (word, to) in enumerate(pairs))
    (own := here / "own.lift").write_text(
        f'<lift version="0.13">{"".join(entries)}</lift>', "utf-8"
    )
    before = parts(own)
    gri.map_vectors(f"run={mapped}", "data.train=own.lift", "out=first")
    own.unlink()
    gri.map_vectors("run=first", "mapping=vecmap", "out=second")
    few, many = (
        gri.export(f"run={run}", f"headwords={count}", f"out={run}.lift")
        for run, count in (("first", 5), ("second", 20))
    )
    assert parts(few)[:61] == parts(many)[:61] == before
    added = [etree.parse(str(path)).findall("entry")[60:] for path in (few, many)]
    assert [len(each) for each in added] == [5, 20]
    assert {each.get("guid") for each in added[0]} < {each.get("guid") for each in added[1]}
    assert {each.find("sense/trait").get("value") for each in added[1]} == {"Pending"}
    assert set(read_pairs(many, langs=("uk", "en"))) <= set(language.right.items())


@pytest.mark.parametrize(
    ("name", "langs"),
    [
        ("apalai", ("apy", "en")),
        ("flex-semantic-domains", (None, "en")),
        ("sango-one-entry", ("sg", "en")),
    ],
)
def test_a_real_lexicon_comes_back(shared_data, here, name, langs):
    original = shared_data / "formats" / "lift" / f"{name}.lift"
    write_lift(here / "out.lift", Glossary([Entry("zzz", "sleep", 0.5)], *langs), [original])
    assert parts(here / "out.lift")[:-1] == parts(original)
