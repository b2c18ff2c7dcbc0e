"""A sheet goes out, is edited, and comes back: nothing that was typed is lost."""

import random
import shutil
import subprocess

import pytest

import gri
from tests.glossary.test_export import read, write

pytestmark = pytest.mark.usefixtures("here", "no_report")

CELLS = "translation", "correction", "senses", "alternatives", "note", "part_of_speech", "forms"
CELLS += "example", "target_example", "headword", "Speaker"


def export(run, name, *keys):
    return read(gri.export(f"run={run}", f"out={name}", "headwords=12", "examples=false", *keys))


def teach(run, *sheets, out):
    return gri.map_vectors(f"run={run}", f"corrections=[{','.join(sheets)}]", f"out={out}").path


def saved(here, name, *rows):
    write(here / name, [dict.fromkeys(key for row in rows for key in row) | row for row in rows])
    return name


def through_libreoffice(here, name):
    """Opened as UTF-8 with tabs, and saved as its own kind of file."""
    if not (program := shutil.which("soffice")):
        return name
    profile = f"-env:UserInstallation={(here / 'profile').as_uri()}"
    conversion = "--infilter=CSV:9,34,76", "--convert-to", "ods"
    subprocess.run([program, profile, "--headless", *conversion, name], check=True)
    return name.replace(".tsv", ".ods")


@pytest.mark.parametrize("seed", [0, 1])
def test_nothing_typed_is_lost_in_three_rounds(mapped, here, seed):
    chance, run, typed = random.Random(seed), mapped, {}
    for number in range(3):
        rows = list(export(run, name := f"{number}.tsv").values())
        for row in chance.sample(rows, 8):
            word, column = row["headword"], chance.choice([*CELLS, f"Mine {number}"])
            row[column] = text = "".join(chance.choices("бвгдqwxz", k=9))
            said = typed.setdefault(word, {})
            if column in ("translation", "correction", "senses"):  # which replace what was there
                said = {key: each for key, each in said.items() if key not in CELLS[:4]}
            typed.pop(word)
            typed[row["headword"]] = said | {column: text}
        chance.shuffle(rows)
        saved(here, name, *rows)
        is_converted = (seed, number) == (0, 1)
        run = teach(
            run, through_libreoffice(here, name) if is_converted else name, out=f"r{number}"
        )
        now = export(run, f"after{number}.tsv")
        for word, cells in typed.items():
            for column, text in cells.items():
                if column in CELLS[:4]:
                    assert text in [now[word]["translation"], *now[word]["senses"].split("; ")]
                    assert now[word]["origin"] == "accepted"
                else:
                    assert now[word][column] == text


def test_an_old_sheet_cannot_undo_a_newer_verdict(mapped, here, caplog):
    word, row = next(iter(export(mapped, "a.tsv").items()))
    first = teach(mapped, saved(here, "a.tsv", row | {"verdict": "yes", "note": "old"}), out="one")
    newer = export(first, "b.tsv")[word] | {"translation": "better", "note": "new"}
    second = teach(first, saved(here, "b.tsv", newer), out="two")
    again = export(teach(second, "a.tsv", out="three"), "c.tsv")[word]
    assert (again["translation"], again["senses"], again["note"]) == ("better", "", "new")
    assert "a newer sheet has overruled" in caplog.text


def test_two_editors_sheets_merge_and_a_conflict_is_named(mapped, here):
    one, other, *_ = export(mapped, "g.tsv").values()
    saved(here, "a.tsv", one | {"verdict": "yes", "note": "mine"})
    saved(
        here,
        "b.tsv",
        one | {"note": "yours", "origin": "GUESSED."},
        other | {"correction": "thing"},
    )
    now = export(teach(mapped, "a.tsv", "b.tsv", out="both"), "now.tsv")
    assert (now[one["headword"]]["verdict"], now[one["headword"]]["note"]) == (
        "yes",
        "mine | yours",
    )
    assert now[other["headword"]]["translation"] == "thing"
    with pytest.raises(gri.InputError, match=r"accepted in a\.tsv, and rejected in c\.tsv"):
        teach(mapped, "a.tsv", saved(here, "c.tsv", one | {"verdict": "no"}), out="neither")


def test_a_sheet_from_the_other_side_teaches_both_directions(language, mapped, here):
    rows = export(mapped, "g.tsv", "reverse=true")
    word, row = next(iter(rows.items()))
    assert language.right[language.lemmas[row["translation"]]] in word
    run = teach(mapped, saved(here, "g.tsv", row | {"correction": "нове", "note": "rare"}), out="r")
    assert gri.load(run).translate("Нове!", k=1)[0][0] == word
    assert export(run, "back.tsv", "reverse=true")[word]["note"] == "rare"


def test_a_users_own_columns_return(language, mapped, here):
    lines = [f"{word}\t{to}\tverb\tp. {n}" for n, (word, to) in enumerate(language.right.items())]
    (here / "own.tsv").write_text("\n".join(["word\tgloss\tPOS\tPage", *lines[:60]]), "utf-8")
    run = gri.map_vectors(f"run={mapped}", "data.train=own.tsv", "out=own").path
    row = export(run, "g.tsv", "seeds=true")[next(iter(language.right))]
    assert (row["origin"], row["part_of_speech"], row["Page"]) == ("given", "verb", "p. 0")
