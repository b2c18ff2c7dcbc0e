"""The command system, through a command that writes down the settings that it was given."""

import json
from pathlib import Path
from typing import Annotated

import pytest
from hydra import compose as hydra_compose
from hydra import initialize
from pydantic import BeforeValidator

from gri.commands.command import Command, CommandGroup
from gri.commands.config import compose
from gri.commands.system.outputs import Outputs
from gri.core.errors import InputError
from gri.core.options import Options, Verbatim


class Entry(Options):
    topics: Path
    baseline: bool = False


class Keys(Options):
    """usage: gri test note docs=FILE"""

    docs: Path
    """the documents"""
    query: Verbatim | None = None
    tag: str = "gri"
    k1: float = 1.2
    """saturation"""
    runs: dict[str, Entry] = {}  # noqa: RUF012
    out: Path | None = None


def note(keys):
    """write the settings down"""
    if keys.k1 < 0:
        raise InputError("no negative k1")
    keys.out.write_text(keys.model_dump_json(), "utf-8")


NOTE = Command("test note", Keys, note, outputs=Outputs(".run"))
TEXTS = [
    "землетрус, цунамі (2018) ${x}",
    "a,b",
    'it\'s "quoted" here',
    '"one" and "two"',
    "[a,b]",
    "{a:b}",
    "007",
    "1e3",
    "no",
    "True",
    "a b  c ",
    "a=b",
    "${",
    "${nothing}",
    "back\\",
    "???",
    "choice(a,b)",
    "two\nlines",
]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(folder):
    return {path.name: json.loads(path.read_text("utf-8")) for path in Path(folder).glob("*.run")}


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text(text):
    wrapped = text[0] == text[-1] == '"'  # as in the release, such a name loses its quotes
    named = [] if wrapped else [f"docs={text}", f"tag={text}", f"runs.a.topics={text}"]
    keys = NOTE.read([f"query={text}", *(named or ["docs=d"])])
    assert keys.query == text
    if named:
        assert (keys.docs, keys.tag, keys.runs["a"].topics) == (Path(text), text, Path(text))


def test_a_query_never_reads_the_environment_or_another_key():
    for query in "${oc.env:HOME}", "${tag}", "\\${tag}":
        assert NOTE.read(["docs=d", f"query={query}"]).query == query


def test_a_path_may_refer_to_a_key_and_is_resolved_once(monkeypatch):
    monkeypatch.setenv("CORPORA", "/data")
    assert NOTE.read(["docs=${oc.env:CORPORA}/${tag}"]).docs == Path("/data/gri")
    assert compose("train", ["seed=3", "out=runs/${seed}"]).out == "runs/3"
    assert compose("train", ["out=runs/${odd}"]).out == "runs/${odd}"


def test_entries_take_any_name_and_only_typed_keys_count_as_given():
    names = "C-J", "укр", "2a+b"
    keys = NOTE.read(["docs=d", "k1=1.2", *(f"runs.{name}.topics=t" for name in names)])
    assert tuple(keys.runs) == names
    assert keys.model_fields_set == {"docs", "k1", "runs"}


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("k1=2", "docs= is required"),
        ("docs=d k=2", "there is no key 'k'; did you mean k1?"),
        ("docs=d ключ=2", "there is no key 'ключ'; the keys are docs, k1, out, query, runs, tag"),
        ("docs=d k1=1,2", "k1=1,2: a list of values needs -m"),
        ("docs=d runs.a.topic=t", "there is no key 'runs.a.topic'"),
        ("-m docs=d k1=1,x out=o", "k1=x: must be a valid number"),
        ("-m docs=d hydra/sweeper=search", "has no score to search for"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(arguments, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        NOTE(arguments.split())
    assert not list(Path().iterdir())


def test_a_sweep_writes_a_file_for_each_job():
    Path("a,b.tsv").touch()
    NOTE(["-m", "docs=a,b.tsv", "query=x, ${y}", "k1=0.9,1.2", "tag=007,ї", "out=пошук ${1}"])
    jobs = written("пошук ${1}")
    assert set(jobs) == {f"k1={k1},tag={tag}.run" for k1 in (0.9, 1.2) for tag in ("007", "ї")}
    job = jobs["k1=0.9,tag=007.run"]
    assert [job[key] for key in ("docs", "query", "k1", "tag")] == [
        "a,b.tsv",
        "x, ${y}",
        0.9,
        "007",
    ]


def test_two_files_of_one_name_get_two_results():
    NOTE(["-m", "docs=a/docs.tsv,b/docs.tsv", "out=both"])
    assert {job["docs"] for job in written("both").values()} == {"a/docs.tsv", "b/docs.tsv"}


def test_a_failed_job_stops_no_other_and_leaves_its_cause():
    with pytest.raises(InputError, match=r"(?s)1 of 2 jobs failed.*k1=-1.run: no negative k1"):
        NOTE(["-m", "docs=d", "k1=-1,1", "out=some"])
    assert set(written("some")) == {"k1=1.run"}
    assert [path.name for path in Path("some").glob("*.txt")] == ["k1=-1.run.error.txt"]


def test_each_job_inherits_from_its_own_overrides():
    def inherited(typed):
        return ["k1=5", "tag=first" if "docs='a'" in typed else "tag=second"]

    command = Command("test note", Keys, note, outputs=Outputs(".run"), inherited=inherited)
    command(["-m", "docs=a,b", "k1=2", "out=heirs"])
    found = {name: (job["tag"], job["k1"]) for name, job in written("heirs").items()}
    assert found == {"docs=a.run": ("first", 2), "docs=b.run": ("second", 2)}


def test_a_key_that_only_the_inherited_overrides_make_valid_is_not_blamed():
    command = Command("test note", Keys, note, inherited=lambda typed: ["+extra=1"])
    with pytest.raises(InputError, match="there is no key 'k2'"):
        command(["docs=d", "extra=2", "k2=1"])


def test_a_preset_of_the_users_applies_to_any_command():
    Path("mine/preset").mkdir(parents=True)
    Path("mine/preset/low.yaml").write_text("# @package _global_\nk1: 0.4\n")
    assert NOTE.read(["--config-dir", "mine", "+preset=low", "docs=d"]).k1 == 0.4


def test_a_command_that_only_prints_has_no_sweeps():
    with pytest.raises(InputError, match="has no -m"):
        Command("test show", Keys, print)(["-m", "docs=a,b"])


def test_settings_parse_arguments_by_themselves_as_they_did():
    class Script(Options):
        data: str  # also the name of one of gri's groups
        names: Annotated[tuple[str, ...], BeforeValidator(lambda text: text.split(","))] = ()
        columns: list[int | str] = []  # noqa: RUF012

    keys = Script.parse(["data=toy", "names=a,b", "columns=[слово, 2]"])
    assert dict(keys) == {"data": "toy", "names": ("a", "b"), "columns": ["слово", 2]}
    assert "data=(required)" in Script.help()


def test_help_lists_commands_and_keys(capsys):
    group = CommandGroup("test", [NOTE], "gri test note")
    group([])
    group(["note", "--help"])
    shown = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    expected = "note write the settings down", "docs=(required) the documents", "k1=1.2 saturation"
    assert set(expected) <= set(shown)


def test_the_callers_own_hydra_is_left_as_it_was():
    with initialize(version_base="1.3"):
        assert compose("train", ["seed=4"]).seed == 4
        assert hydra_compose(overrides=["+mine=1"]) == {"mine": 1}
