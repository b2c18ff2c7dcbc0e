"""How a program ran `gri train` or `gri map` before each was a Command."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module


def launch(name: str, about: str, groups: Sequence[str], arguments: list[str]) -> None:
    replace(import_module(f"gri.commands.{name}").main, about=about, groups=groups)(arguments)
