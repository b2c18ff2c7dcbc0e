"""`gri report`. Torch is imported only once the keys are known to be right."""

import os
from pathlib import Path
from typing import Literal

from gri.commands.command import Command
from gri.commands.system.imports import preload
from gri.core.errors import InputError
from gri.core.options import Options, Verbatim
from gri.core.overwriting import OwnFile


class Report(Options):
    """usage: gri report runs=FOLDER

    Rank the runs under a folder by their dev score, with means over seeds. The table goes to
    standard output, and a page with heat maps and curves to the folder. Beside the page,
    report_files/ gets the tables as CSV and LaTeX, and the figures.

      gri report runs=runs/sweep against='loss=none'
    """

    runs: Path
    """a sweep's folder, or any folder with runs somewhere under it"""
    by: Literal["p1", "p1_all", "p5", "p10", "mrr"] = "p1"
    """the dev score that ranks them; p1_all is fairer if their vocabularies differ"""
    out: Path | None = None
    """the page; by default report.html in that folder, or runs.html if it is itself a run"""
    against: Verbatim | None = None
    """test every setting against this one, by paired bootstrap: its keys, its folder, or best"""
    figures: list[Literal["pdf", "png", "svg"]] = ["pdf", "png"]  # noqa: RUF012
    """the formats of the figures' files"""
    pages: Literal["all", "best", "none"] = "all"
    """the runs whose own report.html is drawn, if they lack it, as a sweep's jobs do"""


def report(options: Report) -> None:
    page = _page(options)

    OwnFile(page, "report").require_replaceable()
    preload("gri.reporting.publication")
    from gri.reporting.comparison import compare
    from gri.reporting.publication import write_files
    from gri.reporting.sweep import Sweep
    from gri.reporting.sweep_report import summary, without_pages, write_page, write_run_pages

    against = _against(options)
    sweep = Sweep(options.runs, options.by, [against] if isinstance(against, Path) else [])
    comparisons = compare(sweep, against) if against else []
    print(summary(sweep, comparisons), flush=True)
    coming = [] if options.pages == "none" else without_pages(sweep, options.pages == "best")
    write_page(sweep, page, comparisons, coming)
    print(f"\nThe page is {page}")
    folder = page.with_name(f"{page.stem}_files")
    if write_files(sweep, folder, comparisons, options.figures):
        print(f"Its tables and figures are in {folder}", flush=True)
    write_run_pages(coming)


def _against(options: Report) -> str | Path | None:
    """A folder, if it names one here or among the runs. `best` is never taken for one."""
    if options.against in (None, "", "best"):
        return options.against
    typed = os.path.expanduser(str(options.against))  # noqa: PTH111 (Path's raises on `~nobody`)
    places = Path(typed), options.runs.expanduser() / typed
    return next(filter(os.path.isdir, places), options.against)


def _page(options: Report) -> Path:
    """Where the page goes: never over a run's own report, nor over a file of another kind."""
    page = (options.out or options.runs).expanduser()
    if not options.out or page.is_dir() or not (page.suffix or page.exists()):
        return page / ("runs.html" if _is_run(page) else "report.html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError("out= must be a folder, or a name that ends in .html", page)
    if page.name == "report.html" and _is_run(page.parent):  # it may not be drawn yet
        raise InputError("this is a run's own report; choose another out=", page)
    return page


def _is_run(folder: Path) -> bool:
    return (folder / "config.yaml").exists()


main = Command("report", Report, report)
