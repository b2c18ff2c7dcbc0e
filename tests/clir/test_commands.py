import subprocess
import sys
from pathlib import Path

import pytest

from gri.clir.options import StudyOptions
from gri.commands.clir import main
from gri.core.errors import InputError


@pytest.fixture
def files(write):
    docs = write("мої, docs", "a\tcat cat dog fish\nb\tcat\nc\tbird")
    return {"docs": docs, "topics": write("t", "1\tcat")}


@pytest.fixture
def search(capsys):
    def search(**keys):
        main(["search", *(f"{key}={value}" for key, value in keys.items())])
        return capsys.readouterr().out

    return search


def test_typed_text_stays_text():
    typed = "runs.C-J.topics=007 runs.укр.topics=a,b runs.укр.columns=[2,слово] lang=no"
    settings = main.commands["study"].read([*typed.split(), "text_fields=[title,тіло]"])
    assert {name: str(run.topics) for name, run in settings.runs.items()} == {
        "C-J": "007",
        "укр": "a,b",
    }
    assert (settings.runs["укр"].columns, settings.text_fields) == ([2, "слово"], ["title", "тіло"])
    assert (settings.lang, settings.model_fields_set) == ("no", {"runs", "lang", "text_fields"})
    settings = main.commands["search"].read(["dataset=beir/scifact/test", "topics=irds:a/b"])
    assert (settings.docs, settings.topics) == (Path("irds:beir/scifact/test"), Path("irds:a/b"))
    query = "землетрус, цунамі (2018) ${out}"
    assert main.commands["predict"].read(["model=m", f"query={query}"]).query == query


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serch", "no command"),
        ("search topics=t doc=d", "did you mean docs"),
        ("search docs=d", "topics= is required"),
        ("search docs=d topics=t feedback=rm4", "must be true, false or rm3"),
        ("study docs=d", "topics= is required"),
        ("study docs=d topics=t qrels=q", "source_topics="),
        ("study runs.monolingual.topics=t", "already named"),
        ("predict model=m x=0.5", "both x= and v="),
        ("predict query=q", "give model=, or one of docs= and index="),
        ("predict x=0.5 v=0.5", "v= needs model="),
        ("predict model=m query=q k1=2", "leave out k1= or model="),
    ],
)
def test_mistaken_keys_are_explained(line, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        main(line.split())


def test_help_loads_nothing_heavy():
    calls = "; ".join(f"main([{name!r}, '--help'])" for name in main.commands)
    script = f"import sys; from gri.commands.clir import main; {calls}; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.count("usage: gri clir") == len(main.commands)
    assert not {"numpy", "pandas", "torch"} & set(printed.splitlines()[-1].split())


def test_a_language_may_have_three_letters():
    named = ("tr-TR", "jpn", "ckb", "english")
    assert [StudyOptions(lang=name).lang for name in named] == ["tr", "ja", "ckb", "en"]
    with pytest.raises(InputError, match="must be a language's code or name"):
        StudyOptions.check({"lang": "jp"})


def test_a_sweep_writes_a_run_for_each_job(files, search, tmp_path):
    keys = [f"{key}={path}" for key, path in files.items()]
    main(["search", "-m", *keys, "k1=0.9,1.2", f"out={tmp_path / 'bm25'}"])
    runs = [path.read_text() for path in sorted((tmp_path / "bm25").glob("*.run"))]
    search(**files)  # passes over the sweep's table
    assert runs == [search(**files, k1=k1) for k1 in (0.9, 1.2)]
    assert runs[0] != runs[1]


def test_a_ranking_sets_its_keys_and_typed_ones_win(files, search):
    assert search(**files, ranking="anserini") == search(**files, k1=0.9, b=0.4)
    assert search(**files, ranking="anserini", b=1) == search(**files, k1=0.9, b=1)
    settings = main.commands["study"].read(["ranking=kishida"])
    assert (settings.idf, settings.feedback, settings.translation) == ("robertson", True, "best")


@pytest.mark.parametrize("command", ["search", "study", "index", "fit"])
def test_the_slurm_launcher_composes(command, capsys):
    main([command, "hydra/launcher=slurm", "hydra.launcher.partition=short", "--cfg", "hydra"])
    assert "partition: short" in capsys.readouterr().out


def test_only_a_commands_own_unchanged_file_is_replaced(write, clir, tmp_path):
    docs, theirs = write("docs/a.tsv", "d1\tcamels"), write("x.run", "1 Q0 d1 1 1.0 anserini\n")
    index, run = tmp_path / "i.npz", tmp_path / "a.run"
    for _ in range(2):
        clir("index", docs=docs, out=index)
        clir("search", index=index, query="camel", out=run)
    write("a.run", run.read_text() + "# checked by me\n")
    before = {path: path.read_bytes() for path in (docs, theirs, index, run)}
    for command, keys in [
        ("index", {"docs": docs.parent, "out": docs}),
        ("index", {"docs": docs, "out": run}),
        *(("search", {"docs": docs, "query": "camel", "out": path}) for path in before),
    ]:
        with pytest.raises(InputError, match="would be overwritten"):
            clir(command, **keys)
    assert {path: path.read_bytes() for path in before} == before
