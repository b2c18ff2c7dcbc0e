"""`-m`: Hydra's sweeper proposes the jobs, and its launcher runs those that are not yet done."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from hydra.utils import instantiate
from omegaconf import DictConfig

from gri.commands.sweeps.ledger import Ledger, is_search
from gri.commands.sweeps.loader import JobLoader
from gri.commands.system.composer import Composer, default_out, task_overrides
from gri.commands.system.mistakes import MISTAKES, explain, first_line
from gri.commands.system.outputs import Outputs
from gri.commands.system.overrides import quote, single_values
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.core.interpolation import literal

# gri has its own logs and folders.
_QUIET = [
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
    "hydra.output_subdir=null",
    "hydra.sweep.subdir=''",
]


def sweep(composer: Composer) -> None:
    """Run every job, print a line for each, and then raise if any failed."""
    outputs, multirun = composer.command.outputs, composer.arguments.multirun
    assert outputs
    config, root = _configure(composer, outputs)
    space = _space(composer, config)
    loader = JobLoader(composer, config)
    samples = [loader.settings(each) for each in _every_value_once(space)]
    swept = [each.get_key_element() for each in space if each.is_sweep_override()]
    ledger = Ledger(loader, outputs, config, root, swept)
    for sample in samples:
        outputs.check(sample, elsewhere=ledger.on_slurm)
    _create(ledger.logs.parent)
    _drive(composer, config, ledger)
    ledger.print_summary()
    if failed := ledger.failures():
        causes = "".join(f"\n  {job}: {cause}" for job, cause in failed.items())
        count = f"{len(failed)} of {len(ledger.jobs)} jobs failed"
        raise InputError(f"{count}; the same command tries them again{causes}")
    if multirun:
        print(outputs.next_command(root) or f"They are in {root}")


def _configure(composer: Composer, outputs: Outputs) -> tuple[DictConfig, Path]:
    """Hydra's config for the whole sweep, and its `out`."""
    name, typed, multirun = composer.command.name, composer.overrides, composer.arguments.multirun
    if "hydra/sweeper=search" in typed:
        if not outputs.score_name:
            raise InputError(f"{name} has no score to search for; list the values after -m")
        _require_optuna()
    mode = RunMode.MULTIRUN if multirun else RunMode.RUN
    fallback = default_out(name, typed) + ("-sweep" if multirun else outputs.suffix)
    config = composer.load([*_QUIET, *typed], mode)
    try:
        root = Path(str(config.get("out") or fallback)).expanduser()
    except MISTAKES as error:
        raise InputError(f"out= cannot be read: {first_line(error)}") from None
    # A lone job's `out` may be a file, and Hydra and SLURM need a folder for their own.
    folder = root if multirun or not outputs.suffix else root.with_name(f"{root.name}.logs")
    config = composer.load(
        [*_QUIET, *typed, f"hydra.sweep.dir={quote(literal(str(folder)))}"], mode
    )
    if is_search(config):
        if not any(each.startswith("hydra.sweeper.direction=") for each in typed):
            config.hydra.sweeper.direction = "maximize"
        if min(config.hydra.sweeper.n_trials, config.hydra.sweeper.n_jobs) < 1:
            raise InputError("hydra.sweeper.n_trials and hydra.sweeper.n_jobs must be 1 or more")
    return config, root


def _create(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError("this is a file, not a folder; choose another out=", folder) from None
    except OSError as error:
        cause = f"cannot be written ({error.strerror}); choose another out="
        raise InputError(cause, folder) from None


def _drive(composer: Composer, config: DictConfig, ledger: Ledger) -> None:
    callbacks: Any = _Callbacks(config)
    loader: Any = ledger.loader
    context = HydraContext(loader, callbacks)
    logging.getLogger("hydra_plugins").setLevel(logging.CRITICAL)  # they repeat our messages
    try:
        sweeper = Plugins.instance().instantiate_sweeper(
            config=config, hydra_context=context, task_function=ledger.function
        )
        inner: Any = getattr(sweeper, "sweeper", sweeper)  # a plugin wraps its implementation
        ledger.launcher, inner.launcher = inner.launcher, ledger
        callbacks.notify("on_multirun_start", config=config, config_name=composer.command.name)
        sweeper.sweep(task_overrides(config.hydra))
        callbacks.notify("on_multirun_end", config=config, config_name=composer.command.name)
    except MISTAKES as error:
        raise InputError(explain(composer, composer.overrides, error)) from None
    except ValueError:
        if not ledger.jobs or len(ledger.failures()) < len(ledger.jobs):
            raise  # otherwise it is Optuna's, which has no best trial


class _Callbacks:
    """Those of `hydra.callbacks`, as the one object that a launcher tells of each job."""

    def __init__(self, config: DictConfig) -> None:
        self.callbacks = [instantiate(each) for each in config.hydra.callbacks.values()]

    def notify(self, event: str, **details: Any) -> None:
        for callback in reversed(self.callbacks) if event.endswith("_end") else self.callbacks:
            getattr(callback, event)(**details)

    def on_job_start(self, **details: Any) -> None:
        self.notify("on_job_start", **details)

    def on_job_end(self, **details: Any) -> None:
        self.notify("on_job_end", **details)


def _space(composer: Composer, config: DictConfig) -> list[Override]:
    """The sweeper's own `params`, and over them the command's."""
    params = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(composer.loader)
    parsed = parser.parse_overrides([*params, *task_overrides(config.hydra)])
    for each in parsed:
        if each.is_interval_sweep() and not is_search(config):
            raise InputError(f"{each.input_line}: an interval needs hydra/sweeper=search")
    return list({each.get_key_element(): each for each in parsed}.values())


def _every_value_once(space: Sequence[Override]) -> list[list[str]]:
    """A few jobs that show each mistyped value, before anything is written."""
    columns = [single_values(override) for override in space]
    count = max(map(len, columns), default=1)
    return [[column[job % len(column)] for column in columns] for job in range(count)]


def _require_optuna() -> None:
    try:
        import optuna
    except ImportError:
        raise missing_extra("hydra/sweeper=search", "search") from None
    optuna.logging.set_verbosity(optuna.logging.WARNING)
