"""`-m`: Hydra's sweeper proposes the jobs, and its launcher runs those that are not yet done."""

import logging
import shlex
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra._internal.callbacks import Callbacks
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from gri.commands.arguments import Arguments
from gri.commands.config import MISTAKES, Composer, default_out, quote, quoted
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.runs.settings import SETTINGS

if TYPE_CHECKING:
    from gri.commands.sweeps.ledger import Ledger

# gri has its own logs and folders.
_QUIET = [
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
    "hydra.output_subdir=null",
    "hydra.sweep.subdir=''",
]


def sweep(name: str, arguments: Arguments) -> None:
    """Run every job, print their dev scores, and then raise if any failed."""
    composer = Composer(name, arguments)
    typed = [quoted(each, arguments.multirun) for each in arguments.overrides]
    if "hydra/sweeper=search" in typed:
        _require_optuna()
    mode = RunMode.MULTIRUN if arguments.multirun else RunMode.RUN
    config = composer.load([*_QUIET, *typed], mode)
    fallback = default_out(name, typed) + "-sweep" * arguments.multirun
    root = Path(str(config.out or fallback)).expanduser()
    config = composer.load([*_QUIET, *typed, f"hydra.sweep.dir={quote(str(root))}"], mode)
    searching = "direction" in config.hydra.sweeper
    if searching and not any(each.startswith("hydra.sweeper.direction=") for each in typed):
        config.hydra.sweeper.direction = "maximize"  # the objective is dev P@1
    if searching and min(config.hydra.sweeper.n_trials, config.hydra.sweeper.n_jobs) < 1:
        raise InputError("hydra.sweeper.n_trials and hydra.sweeper.n_jobs must be 1 or more")

    space = _space(composer, config)
    samples = [composer.run(each) for each in _every_value_once(space)]
    for sample in samples:
        SETTINGS[name].of(sample)

    from gri.commands.sweeps.ledger import Ledger  # only now, since it loads torch

    swept = [each.get_key_element() for each in space if each.is_sweep_override()]
    ledger = Ledger(composer, config, root, swept, searching)
    for sample in samples:
        ledger.check(sample)
    ledger.prepare()
    _drive(composer, config, ledger)
    ledger.print_summary()
    if failed := ledger.failures():
        causes = "".join(f"\n  {job}: {cause}" for job, cause in failed.items())
        count = f"{len(failed)} of {len(ledger.jobs)} jobs failed"
        raise InputError(f"{count}; the same command tries them again{causes}")
    if arguments.multirun:
        print(f"Compare them with: gri report {shlex.quote(f'runs={root}')}")


def _drive(composer: Composer, config: DictConfig, ledger: "Ledger") -> None:
    callbacks = Callbacks(config)
    context = HydraContext(composer.loader, callbacks)
    logging.getLogger("hydra_plugins").setLevel(logging.CRITICAL)  # they repeat our messages
    try:
        sweeper = Plugins.instance().instantiate_sweeper(
            config=config, hydra_context=context, task_function=ledger.task
        )
        inner: Any = getattr(sweeper, "sweeper", sweeper)  # a plugin wraps its implementation
        ledger.launcher, inner.launcher = inner.launcher, ledger
        callbacks.on_multirun_start(config=config, config_name=composer.name)
        sweeper.sweep(list(config.hydra.overrides.task))
        callbacks.on_multirun_end(config=config, config_name=composer.name)
    except MISTAKES as error:
        raise InputError(composer.explain(error, ledger.fixed)) from None
    except ValueError:
        if not ledger.jobs or len(ledger.failures()) < len(ledger.jobs):
            raise  # otherwise it is Optuna's, which has no best trial


def _space(composer: Composer, config: DictConfig) -> list[Override]:
    """The sweeper's own `params`, and over them the command's."""
    params = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(composer.loader)
    parsed = parser.parse_overrides([*params, *config.hydra.overrides.task])
    for each in parsed:
        if each.is_interval_sweep() and "direction" not in config.hydra.sweeper:
            raise InputError(f"{each.input_line}: an interval needs hydra/sweeper=search")
    return list({each.get_key_element(): each for each in parsed}.values())


def _every_value_once(space: Sequence[Override]) -> list[list[str]]:
    """A few jobs that show each mistyped value, before anything is written."""
    columns = []
    for override in space:
        if isinstance(span := override.value(), IntervalSweep):
            values = [str(span.start), str(span.end)]
        elif override.is_sweep_override():
            values = list(override.sweep_string_iterator())
        else:
            values = [override.get_value_element_as_str()]
        if not values:
            raise InputError(f"{override.input_line}: there is no value in it")
        columns.append([f"{override.get_key_element()}={value}" for value in values])
    count = max(map(len, columns), default=0)
    return [list(job) for job in islice(zip(*map(cycle, columns), strict=False), count)]


def _require_optuna() -> None:
    try:
        import optuna
    except ImportError:
        raise missing_extra("hydra/sweeper=search", "search") from None
    optuna.logging.set_verbosity(optuna.logging.WARNING)
