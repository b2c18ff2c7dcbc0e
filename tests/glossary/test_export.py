import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import gri
from gri.cli import main
from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.glossary.entries import Entry, ordered, translated
from gri.glossary.headwords import Headword, Lemmas
from gri.language.language import Language
from gri.lexicon.lexicon import Origin, Pair
from gri.text.alphabet import Alphabet


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return {row["headword"]: row for row in csv.DictReader(stream, delimiter="\t")}


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        sheet = csv.DictWriter(stream, [*next(iter(rows))], delimiter="\t")
        sheet.writeheader()
        sheet.writerows(rows)


@pytest.fixture
def export(tmp_path):
    return lambda run, *keys: read(gri.export(f"run={run}", f"out={tmp_path}/g.tsv", *keys))


def test_the_headwords_are_the_lemmas_that_no_seed_has(language, mapped, export):
    rows = export(mapped, *language.texts)
    assert list(rows) == language.new
    for word, row in rows.items():
        forms = [form for form, lemma in language.lemmas.items() if lemma == word]
        assert row["forms"].split("; ") == forms
        assert int(row["count"]) == sum(language.counts[form] for form in forms)
        assert row["translation"] == (right := language.right[word])
        assert (row["example"], row["target_example"]) == (f"Це {word}.", f"It {right}.")
        assert len(row["alternatives"].split("; ")) == 4


def test_seeds_are_listed_when_asked_for(language, mapped, export):
    rows = export(mapped, "seeds=true", "headwords=70")
    assert {word: row["translation"] for word, row in rows.items()} == dict(
        list(language.right.items())[:70]
    )
    assert {(row["verdict"], row["count"]) for row in rows.values()} == {("", "")}


def test_a_lemma_that_the_corpus_lacks_is_served_by_its_commonest_form(
    language, mapped, export, tmp_path
):
    stem, target = language.stems[-1], language.targets[-1]
    (table := tmp_path / "lemmas.csv").write_text(f"form,lemma\n{stem}ав,інше\n{stem}ає,інше\n")
    row = export(mapped, f"lemmas={table}", *language.texts)["інше"]
    assert (row["translation"], row["example"]) == (f"{target}ed", f"Це {stem}ав.")


def test_a_rejected_pair_returns_neither_as_a_seed_nor_through_a_form(language, mapped):
    word, right = next(iter(language.right.items()))
    headwords = [Headword("інше", (word,), 1), Headword(word, (word,), 1, seeds=(right.upper(),))]
    rejected = Pair("Інше", right, Origin.REJECTED), Pair(word, right, Origin.REJECTED)
    translator = gri.load(mapped).translator
    translator.lexicon = translator.lexicon.overruled_by(rejected)
    for entry in translated(headwords, translator, alternatives=3):
        assert entry.translation and not entry.given
        assert right not in map(str.lower, [entry.translation, *entry.alternatives])


def test_the_forms_of_a_seed_that_the_corpus_lacks_are_known(language, mapped):
    trained = gri.load(mapped).trained
    source, seeds = trained.source, (*trained.splits.train.pairs, (language.new[0], "absent"))
    words = [word for word in source.vocabulary if word != language.new[0]]
    rows = np.array([*map(source.vocabulary.find, words)])
    source = Embeddings(Vectors(Vocabulary(words), source.vectors.at(rows)))
    found = Lemmas.of(Language.learn(source, seeds), seeds)
    assert {language.lemmas[word] for word in found.of_absent_seeds} == {language.new[0]}


def test_words_with_no_forms_stand_for_themselves():
    side = Embeddings(Vectors(Vocabulary("山水火木"), np.eye(4, dtype=np.float32)))
    seeds = ("山", "水"), ("川", "水")
    assert Lemmas.of(Language.learn(side, seeds), seeds).forms == [*"山水火木"]


def test_corrections_outlive_the_next_export(language, mapped, export, tmp_path, no_report):
    rows, sheet = export(mapped, "headwords=5"), tmp_path / "g.tsv"
    liked, disliked, *_ = rows
    rows[liked]["verdict"], rows[disliked]["verdict"] = "yes", "no"
    write(sheet, [*rows.values(), {"headword": "новотвір", "correction": "coinage"}])
    with pytest.raises(gri.InputError, match="edits that the run has not learnt"):
        export(mapped)

    again = gri.map_vectors(f"run={mapped}", f"corrections={sheet}", f"out={tmp_path}/again")
    now = export(again.path, "headwords=5")
    assert list(now) == [*rows, "новотвір"]
    accepted = {word: row["translation"] for word, row in now.items() if row["verdict"] == "yes"}
    assert accepted == {liked: language.right[liked], "новотвір": "coinage"}
    offered = [now[disliked]["translation"], *now[disliked]["alternatives"].split("; ")]
    assert language.right[disliked] not in offered


def test_a_corpus_that_is_gone_or_changed_costs_only_its_examples(
    task, export, tmp_path, caplog, no_report, monkeypatch
):
    typed = dict(key.split("=") for key in task)
    source, target = (
        Path(shutil.copy(typed[f"data.{side}_text"], tmp_path)) for side in ("source", "target")
    )
    keys = f"data.source_text={source.name}", f"data.target_text={target.name}", "out=runs/one"
    with monkeypatch.context() as patch:  # the paths are relative to another folder than ours
        patch.chdir(tmp_path)
        run = gri.train(*(key for key in task if "_text" not in key), *keys).path.resolve()
    before = export(run, "seeds=true", "headwords=20")
    for word, row in before.items():
        assert row["example"] in source.read_text("utf-8").splitlines()
        assert word in row["example"].lower()
        assert row["target_example"] in target.read_text("utf-8").splitlines()

    moved = source.rename(tmp_path / "moved.txt")
    target.write_text("Another text.\n")
    after, blank = export(run, "seeds=true", "headwords=20"), {"example": "", "target_example": ""}
    assert [row | {"exported": ""} for row in after.values()] == [
        row | blank | {"exported": ""} for row in before.values()
    ]
    assert "no such file" in caplog.text and "has changed" in caplog.text
    named = export(run, "seeds=true", "headwords=20", f"source_text={moved}")
    assert [row["example"] for row in named.values()] == [r["example"] for r in before.values()]


@pytest.mark.parametrize("name", ["gri", "best"])
def test_a_run_of_the_first_release_is_exported(name, export, tmp_path):
    archive = Path(__file__).parents[1] / "released" / "0.1.0.tar.xz"
    shutil.unpack_archive(archive, tmp_path, filter="data")
    rows, run = export(tmp_path / name, "headwords=5"), gri.load(tmp_path / name)
    assert len(rows) == 5
    for word, row in rows.items():
        assert row["translation"] == run.translate(word)[0][0]
        assert int(row["count"]) > 0 and word in row["example"].lower()


def test_each_order():
    scores = {"d": (0.99, 900), "c": (0.6, 90), "b": (0.05, 80), "a": (0.5, 3)}
    entries = [Entry(word, "x", score, count=count) for word, (score, count) in scores.items()]

    def order(name):
        return "".join(entry.headword for entry in ordered(entries, name, True, Alphabet("en")))

    # Doubt is 0.03, 0.47, 0.09 and 0.15.
    assert [*map(order, ["frequency", "doubt", "score", "alphabet"])] == [
        *("dcba", "cabd", "dcab", "abcd")
    ]


@pytest.mark.parametrize(
    ("lang", "letters", "words", "initials"),
    [
        ("el", "", "αγρός άλογο βουνό έλατο ζώο ήλιος ψάρι ώρα", "Α Α Β Ε Ζ Η Ψ Ω"),
        ("cs", "", "cena čas hora chata", "C Č H Ch"),
        ("sv", "", "apa zebra år älg", "A Z Å Ä"),
        (None, "a n ng ' o", "Ana -na nu ngo 'a o", "A N N Ng ' O"),
    ],
)
def test_each_language_has_its_own_alphabet(lang, letters, words, initials):
    alphabet = Alphabet(lang, letters.split())
    assert sorted(sorted(words.split()), key=alphabet.key) == words.split()
    assert alphabet.initials(words.split()) == initials.split()


def test_the_sense_that_the_corpus_supports_comes_first_and_guesses_stand_apart(language, mapped):
    word, right = next(iter(language.right.items()))
    headword = Headword(word, (word,), 1, seeds=("zebra", "apple", right))
    (entry,) = translated([headword], gri.load(mapped).translator, alternatives=2)
    assert (entry.origin, entry.given) == ("given", (right, "zebra", "apple"))
    assert len(set(entry.alternatives) - set(entry.given)) == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (["out=g.docx"], r"must end in one of \.xlsx"),
        (["out=g.tsv", "source_text=absent.txt"], "absent.txt: no such file"),
        (["out=g.tsv", "min_score=0.8"], "this run's scores only rank"),
        (["out=g.tsv", "phrases=9"], "counted no phrases"),
        (["out=mine.tsv"], "this command did not write it"),
        (["out=mine.html"], "this command did not write it"),
        (["out=mine.tsv/g.xlsx"], "cannot be written"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(keys, cause, mapped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.tsv", "mine.html"):
        Path(name).write_text("my\twork\n")
    with pytest.raises(gri.InputError, match=cause):
        gri.export(f"run={mapped}", *keys)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my\twork\n"] * 2


@pytest.mark.parametrize("suffix", ["xlsx", "TBX", "html"])
def test_the_command_replaces_its_own_file(suffix, mapped, tmp_path, capsys):
    out, sizes = tmp_path / f"g.{suffix}", []
    for headwords in (1, 50):
        main(["export", f"run={mapped}", f"headwords={headwords}", f"out={out}"])
        sizes.append(out.stat().st_size)
    assert sizes[0] < sizes[1]
    assert capsys.readouterr().out == f"The glossary is {out}\n" * 2
