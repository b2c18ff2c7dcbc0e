"""Running a command. Hydra is imported only once there is work to do, so that help is quick."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from gri.commands.system.arguments import Arguments
from gri.commands.system.definition import Definition, Settings
from gri.commands.system.help import command_help, group_help
from gri.core.errors import InputError


class Command(Definition[Settings]):
    """Call it with the command line's arguments."""

    def parse(self, arguments: Sequence[str]) -> Arguments:
        return Arguments.parse(arguments)

    def __call__(self, arguments: Sequence[str]) -> None:
        parsed = self.parse(arguments)
        if parsed.help:
            print(self.help(parsed.folders))
            return
        if parsed.launches and not self.outputs:
            raise InputError(f"{self.name} has no -m and no launcher, since it stores no results")

        from gri.commands.system.composer import Composer

        composer = Composer(self, parsed)
        if parsed.shown:
            print(composer.as_yaml(parsed.shown), end="")
        elif parsed.launches:
            from gri.commands.sweeps.sweep import sweep

            sweep(composer)
        else:
            result = self.function(composer.settings(composer.overrides))
            if self.show and result is not None:
                self.show(result)

    def read(self, arguments: Sequence[str]) -> Settings:
        """The checked settings that these arguments give."""
        from gri.commands.system.composer import Composer

        composer = Composer(self, self.parse(arguments))
        return composer.settings(composer.overrides)

    def help(self, user_folders: Sequence[Path] = (), flags: bool = True) -> str:
        return command_help(self, self.config_folders(user_folders), flags)


class ConfigCommand(Command[Any]):
    """Its function builds the objects that groups name, and so takes the whole DictConfig.

    `settings.of(config)` checks the config first.
    """

    def checked(self, values: dict[str, Any], typed: Collection[str]) -> Any:
        from gri.commands.system.composer import as_config

        self.settings.of(config := as_config(values))
        return config


class CommandGroup:
    """Commands under one word, as in `gri clir`. Each function's docstring is its summary."""

    def __init__(self, name: str, commands: Sequence[Command[Any]], example: str) -> None:
        self.name, self.example = name, example
        self.commands: Mapping[str, Command[Any]] = {
            command.name.removeprefix(f"{name} "): command for command in commands
        }

    def __call__(self, arguments: Sequence[str]) -> None:
        word, *rest = arguments or ["--help"]
        if word in ("-h", "--help"):
            print(self.help())
        elif word in self.commands:
            self.commands[word](rest)
        else:
            raise InputError(f"there is no command '{self.name} {word}'\n{self.help()}")

    def help(self) -> str:
        summaries = {word: each.function.__doc__ or "" for word, each in self.commands.items()}
        return group_help(f"gri {self.name}", summaries, self.example)
