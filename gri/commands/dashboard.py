"""`gri dashboard`."""

from importlib.util import find_spec

from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.core.options import Options


class Dashboard(Options):
    """usage: gri dashboard [project=NAME] [group=SWEEP]

    Save a wandb view of a sweep, and print its address: parallel coordinates over alpha, thr and
    loss, dev P@1 against eigenvector similarity, and the curves.
    """

    project: str | None = None
    """by default WANDB_PROJECT, or else gri"""
    entity: str | None = None
    """the team or user; by default your own"""
    group: str | None = None
    """show only this sweep: the name of its folder"""


def save_dashboard(options: Dashboard) -> None:
    if not find_spec("wandb_workspaces"):
        raise missing_extra("gri dashboard", "dashboard")

    import wandb

    from gri.reporting.wandb_dashboard import dashboard
    from gri.reporting.wandb_tracking import default_project, obstacle, session_settings

    settings = session_settings()
    if reason := obstacle(settings.base_url):
        raise InputError(f"wandb cannot be reached: {reason}")
    try:
        entity = options.entity or settings.entity or wandb.Api().default_entity
        if not entity:
            raise InputError("entity= is required, since this key has no default one")
        print(dashboard(entity, options.project or default_project(), options.group).save().url)
    except wandb.Error as error:
        raise InputError(f"wandb did not save the dashboard: {error}") from None


main = Command("dashboard", Dashboard, save_dashboard)
