"""What a command is made of: its keys, its function, and what it writes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from gri.commands.system.keys import config_file, defaults
from gri.commands.system.outputs import Outputs
from gri.core.options import Options
from gri.runs.identity import CONF

Settings = TypeVar("Settings", bound=Options)


@dataclass(frozen=True)
class Definition(Generic[Settings]):
    """Its Hydra config is the fields of `settings`, then any `conf/NAME.yaml`, then the overrides.

    The docstring of `settings` opens the help.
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
