"""A command's composed config, for programs that want it without running the command."""

from collections.abc import Sequence
from importlib import import_module

from omegaconf import DictConfig

from gri.commands.system.composer import Composer


def compose(name: str, arguments: Sequence[str]) -> DictConfig:
    """The config of one job of a command, such as "train" or "clir search"."""
    first, *rest = name.split()
    command = import_module(f"gri.commands.{first}").main
    for word in rest:
        command = command.commands[word]
    return Composer(command, command.parse(arguments)).config()
