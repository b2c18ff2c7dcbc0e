"""The manual is true to the product.

A `bash` or `python` block is run, by `make manual`. An `sh` block needs data, a network or
hardware, so its commands are composed and checked without being run. So is inline code.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import gri
from experiments.paper.options import Request
from gri.cli import COMMANDS
from gri.commands.command import Command, CommandGroup
from gri.commands.config import compose
from gri.commands.system.composer import Composer
from gri.commands.system.overrides import parsed, single_values
from gri.core.errors import InputError
from gri.core.options import Options
from gri.data.sources.toy import toy
from gri.formats.pairs import read_pairs

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    return [(kind, code) for kind, code in FENCED.findall(PAGES[page]) if kind in languages]


def prose(page):
    return FENCED.sub("", PAGES[page])


def inline_code(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


def commands(page):
    """The words of each command that the page shows and does not run, as a shell splits them."""
    lines = [code for _, code in blocks(page, "sh")]
    lines += [code for code in inline_code(page) if re.match(r"gri .*=|python -m ", code)]
    script = "\n".join(lines).replace("source ", ": ").replace(".venv/bin/", "")
    # With nothing on the path, bash hands every command to this function.
    record = "command_not_found_handle() { printf '%s\\0' \"$@\" $'\\1'; }; PATH=/dev/null; set -ef"
    shell = [shutil.which("bash"), "-c", f"{record}\n{script}"]
    output = subprocess.run(shell, check=True, capture_output=True, encoding="utf-8").stdout
    return [each.split("\0")[:-1] for each in output.split("\1\0")[:-1]]


def gri_commands():
    for module, _ in COMMANDS.values():
        main = import_module(module).main
        yield from main.commands.values() if isinstance(main, CommandGroup) else [main]


def check_gri(words):
    command, rest = import_module(COMMANDS[words[0]][0]).main, words[1:]
    if isinstance(command, CommandGroup):
        command, rest = command.commands[rest[0]], rest[1:]
    arguments = command.parse(rest)
    assert command.outputs or not arguments.launches
    composer = Composer(command, arguments)
    values = [single_values(parsed(each, composer.loader)) for each in composer.overrides]
    for job in range(max(map(len, values), default=1)):
        composer.settings([each[job % len(each)] for each in values])


def check_experiment(module, arguments):
    if module == "experiments.paper":
        request = Request(arguments)
        keys = [
            f"{key}={value}".replace("{lang}", "uk").replace("exact.", "engine.")
            for key, value in request.overrides.items()
        ]
        compose("train", [f"data={request.options.data}", *keys])
        return
    (settings,) = (
        each
        for each in vars(import_module(module)).values()
        if isinstance(each, type) and issubclass(each, Options) and each.__module__ == module
    )
    Command(module.removeprefix("experiments."), settings, print).read(arguments)


def some_command_takes(overrides):
    """Hydra is slow to refuse, so the commands that list the first key are asked first."""
    key = re.match(r"\w+", overrides[0]).group()
    likely_first = sorted(
        gri_commands(), key=lambda each: key not in {*each.settings.model_fields, *each.groups}
    )
    for command in likely_first:
        with suppress(InputError):
            composer = Composer(command, command.parse(overrides))
            composer.load(composer.overrides)
            return True
    return False


@pytest.mark.manual
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "bash", "python")])
def test_the_blocks_of_a_page_run_in_order_in_an_empty_folder(page, tmp_path):
    programs = {"bash": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),  # for `experiments`, which is not installed
    }
    for language, code in blocks(page, *programs):
        done = subprocess.run(
            [*programs[language], code],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{code}\n{done.stderr[-3000:]}"
    if page == "docs/tutorial.md":
        check_tutorial(tmp_path)


def check_tutorial(folder):
    """The dictionary stays the user's, and the corrections put right words that were not judged."""
    given = dict(read_pairs(folder / "lexicon.lift"))
    truth = dict(pair for part in (toy().train, toy().dev, toy().test) for pair in read_pairs(part))
    assert len(given) < len(truth) / 2
    before, after = (gri.load(folder / "runs" / name) for name in ("mine", "corrected"))
    assert before.translator.rank(list(given), 1) == [[(to, 1.0)] for to in given.values()]
    assert after.verdicts.accepted and not given.keys() & after.verdicts.words
    changes = pd.read_csv(after.path / "changes.tsv", sep="\t").query("cause == 'learnt'")
    assert not set(changes["word"]) & {*given, *after.verdicts.words}
    assert (changes["after"] == changes["word"].map(truth)).any()


@pytest.mark.skipif(sys.platform == "darwin", reason="its bash has no command_not_found_handle")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_commands_that_cannot_run_compose(page):
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    shown = commands(page)
    assert shown
    for words in shown:
        print(shlex.join(words))
        match words:
            case ["gri", *rest]:
                check_gri(rest)
            case ["python", "-m", module, *arguments]:
                check_experiment(module, arguments)
            case ["make", target]:
                assert target in targets
            case [other, *_]:
                assert other in ("pip", "jupyter")


def test_each_setting_in_the_text_is_one_of_some_command():
    spans = {code for page in PAGES for code in inline_code(page)} - {"key=value"}
    settings = [code.split() for code in spans if re.fullmatch(r"([a-z][\w./]*=\S+ ?)+", code)]
    assert len(settings) > 20
    assert [each for each in settings if not some_command_takes(each)] == []


def test_each_path_in_the_text_exists():
    spans = {code for page in PAGES for code in inline_code(page)}
    paths = [code for code in spans if re.fullmatch(r"(gri|conf|tests|experiments|\.ci)/\S*", code)]
    assert paths
    assert {path for path in paths if not (ROOT / path).exists()} <= {"conf/local/slurm.yaml"}


def test_the_readme_and_the_changelog_link_to_pages_that_exist():
    """Links within docs/ are checked when the site is built."""
    text = PAGES["README.md"] + (ROOT / "CHANGELOG.md").read_text("utf-8")
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (ROOT / target).exists()] == []
