"""A program that was written against a release keeps working."""

import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml
from omegaconf import OmegaConf

from gri.cli import main
from gri.commands.config import compose

RELEASED = yaml.safe_load(Path(__file__).with_name("names.yaml").read_text(encoding="utf-8"))


def has_key(config, dotted):
    group, _, key = dotted.rpartition(".")
    return key in OmegaConf.select(config, group).keys()  # noqa: SIM118 (`in` skips missing values)


@pytest.mark.parametrize(("name", "arguments"), RELEASED["names"].items())
def test_a_name_takes_its_old_arguments_in_their_old_order(name, arguments):
    named = resolve_name(name)
    if not arguments:
        return
    now = [each for each in inspect.signature(named).parameters.values() if each.name != "self"]
    if now[0].kind is inspect.Parameter.KEYWORD_ONLY:
        assert set(arguments) <= {each.name for each in now}
    else:
        assert [each.name for each in now[: len(arguments)]] == arguments
    assert all(each.default is not each.empty for each in now if each.name not in arguments)


def test_every_module_imports(released):
    for name in (released / "modules.txt").read_text().split():
        if name.endswith("triton_kernel"):
            pytest.importorskip("triton")
        assert import_module(name)


@pytest.mark.parametrize(("choice", "keys"), RELEASED["choices"].items())
def test_a_choice_has_its_old_keys(choice, keys):
    config = compose("train", [choice])
    assert [key for key in keys if not has_key(config, key)] == []


@pytest.mark.parametrize(("command", "keys"), RELEASED["keys"].items())
def test_a_run_has_its_old_keys(command, keys):
    config = compose(command, [])
    assert [key for key in keys if not has_key(config, key)] == []


@pytest.mark.parametrize(("command", "keys"), RELEASED["commands"].items())
def test_a_command_lists_its_old_keys(command, keys, capsys):
    main([*command.split(), "--help"])
    assert set(keys) <= set(re.findall(r"^\s*(\w+)[=:]", capsys.readouterr().out, re.MULTILINE))
