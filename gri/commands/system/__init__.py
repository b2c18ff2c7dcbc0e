"""The one way to define a command: typed settings, a function, and Hydra between them."""

from gri.commands.system.command import Command, CommandGroup, ConfigCommand
from gri.commands.system.outputs import Outputs

__all__ = ["Command", "CommandGroup", "ConfigCommand", "Outputs"]
