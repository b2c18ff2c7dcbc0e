"""What `gri train` and `gri map` share: help, one run, or a sweep."""

import re
from collections.abc import Sequence
from pathlib import Path

from gri.commands.arguments import Arguments, choices
from gri.runs.identity import CONF

_FLAGS = """\
  -m                        sweep over lists of values; add hydra/launcher=slurm for a cluster,
                            or hydra/sweeper=search for Optuna
  --cfg                     print every key, the chosen groups' too; `--cfg hydra`, the launcher's
  --config-dir FOLDER       more config files, such as loss/mine.yaml"""

# Each branch imports what it needs, so that help and a mistyped key never wait for torch.


def launch(name: str, about: str, groups: Sequence[str], arguments: list[str]) -> None:
    parsed = Arguments.parse(arguments)
    if parsed.help:
        print(_help(name, about, groups, parsed.folders))
    elif parsed.shown:
        _show(name, parsed)
    elif parsed.launches:
        from gri.commands.sweeps.sweep import sweep

        sweep(name, parsed)
    else:
        _run(name, arguments)


def _run(name: str, arguments: list[str]) -> None:
    from gri.commands.config import compose
    from gri.runs.settings import SETTINGS

    config = compose(name, arguments)
    SETTINGS[name].of(config)

    from gri.commands.sweeps.jobs import PIPELINES
    from gri.reporting.terminal import print_run

    if run := PIPELINES[name](config):
        print_run(run)


def _show(name: str, arguments: Arguments) -> None:
    from omegaconf import OmegaConf

    from gri.commands.config import Composer, quoted

    composer, overrides = Composer(name, arguments), list(map(quoted, arguments.overrides))
    if arguments.shown != "job":
        hydra = OmegaConf.masked_copy(composer.load(overrides).hydra, ["launcher", "sweeper"])
        print(OmegaConf.to_yaml({"hydra": hydra}), end="")
    if arguments.shown != "hydra":
        print(OmegaConf.to_yaml(composer.run(overrides)), end="")


def _help(name: str, about: str, groups: Sequence[str], folders: Sequence[Path]) -> str:
    """The keys and their comments come from the config file, so that the two cannot disagree."""
    text = (CONF / f"{name}.yaml").read_text(encoding="utf-8")
    text += (CONF / "common.yaml").read_text(encoding="utf-8")
    keys = re.findall(r"^(\w+): (\S+) +# (.*)$", text, re.MULTILINE)
    return "\n".join(
        [
            about.strip(),
            "",
            *(f"  {group}={'|'.join(choices(group, folders))}" for group in groups),
            "",
            *(f"  {f'{key}={value}':<25} {comment}" for key, value, comment in keys),
            "",
            _FLAGS,
        ]
    )
