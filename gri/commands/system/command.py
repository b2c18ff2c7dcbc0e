"""What a command is. Hydra is imported only once there is work to do, so that help is quick."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from gri.commands.system.arguments import Arguments
from gri.commands.system.help import command_help, group_help
from gri.commands.system.keys import config_file, defaults
from gri.commands.system.outputs import Outputs
from gri.core.errors import InputError
from gri.core.options import Options
from gri.runs.identity import CONF

Settings = TypeVar("Settings", bound=Options)


@dataclass(frozen=True)
class Command(Generic[Settings]):
    """Call it with the command line's arguments.

    Its Hydra config is the fields of `settings`, then `conf/NAME.yaml` if there is one, then the
    overrides. The docstring of `settings` opens the help.
    """

    name: str  # as it is typed after `gri`, such as "clir search"
    settings: type[Settings]
    function: Callable[[Settings], Any]
    show: Callable[[Any], None] | None = None  # prints what `function` returns, but not in a sweep
    outputs: Outputs | None = None  # what it writes to out=; with this it has -m and the launchers
    groups: Sequence[str] = ()  # the config groups that the help lists
    about: str | None = None  # opens the help, in place of the docstring of `settings`
    # From one job's overrides to those that go before them, such as a stored run's settings.
    inherited: Callable[[list[str]], list[str]] | None = None
    in_sweep: Callable[[Settings], Any] | None = None  # stands in for `function` under -m
    # For a key that the config has, or that `+` could add, and that would do nothing: the reason.
    why_idle: Callable[[str], str | None] = lambda key: None

    def __call__(self, arguments: Sequence[str]) -> None:
        parsed = Arguments.parse(arguments)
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

        composer = Composer(self, Arguments.parse(arguments))
        return composer.settings(composer.overrides)

    def help(self, user_folders: Sequence[Path] = (), flags: bool = True) -> str:
        return command_help(self, self.config_folders(user_folders), flags)

    def config_folders(self, user_folders: Sequence[Path]) -> list[Path]:
        """Gri's folders and then the user's. `clir search` looks in `clir/` first."""
        # Hydra takes a key such as `data` for a group wherever it sees a folder of that name.
        own = [CONF] if self.outputs or config_file(self.name) else []
        parents = self.name.split()[:-1]
        places = [each for top in (*own, *user_folders) for each in (top.joinpath(*parents), top)]
        return [place for place in dict.fromkeys(places) if place.is_dir()]

    def checked(self, values: dict[str, Any], typed: Collection[str]) -> Any:
        """What `function` takes. Untouched defaults are left out, and so count as not given."""
        untouched = defaults(self.settings).items()
        return self.settings.check(
            {
                key: value
                for key, value in values.items()
                if key in typed or (key, value) not in untouched
            }
        )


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
