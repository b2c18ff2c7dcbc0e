"""What `gri train` and `gri map` share: help, one run, or a sweep."""

import re
from collections.abc import Sequence

from omegaconf import DictConfig, OmegaConf

from gri.commands.config import CONF, choices, compose


def launch(name: str, about: str, groups: Sequence[str], arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(_help(name, about, groups))
    elif "--cfg" in arguments:
        overrides = [each for each in arguments if each not in ("--cfg", "job")]
        print(OmegaConf.to_yaml(compose(name, overrides)), end="")
    else:
        run_job(name, compose(name, arguments))


def run_job(name: str, config: DictConfig) -> float | None:
    """Do one run and print its scores. Returns dev P@1, which a sweeper maximises."""
    from gri import pipeline
    from gri.reporting.terminal import print_run

    run = {"train": pipeline.train, "map": pipeline.map_vectors}[name](config)
    if run is None:
        return None
    print_run(run)
    return run.metrics.get("dev", {}).get("p1")


def _help(name: str, about: str, groups: Sequence[str]) -> str:
    """The keys and their comments come from the config file, so that the two cannot disagree."""
    text = (CONF / f"{name}.yaml").read_text(encoding="utf-8")
    text += (CONF / "common.yaml").read_text(encoding="utf-8")
    keys = re.findall(r"^(\w+): (\S+) +# (.*)$", text, re.MULTILINE)
    return "\n".join(
        [
            about.strip(),
            "",
            *(f"  {group}={'|'.join(choices(group))}" for group in groups),
            "",
            *(f"  {f'{key}={value}':<20} {comment}" for key, value, comment in keys),
            "",
            "--cfg prints every key, the chosen groups' too. -m sweeps over lists of values.",
        ]
    )
