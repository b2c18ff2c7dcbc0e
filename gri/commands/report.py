"""`gri report`. Torch is imported only once the keys are known to be right."""

from pathlib import Path
from typing import Literal

from gri.commands.system import Command
from gri.core.errors import InputError
from gri.core.options import Options


class Report(Options):
    """usage: gri report runs=FOLDER

    Rank the runs under a folder by their dev score, with means over seeds. The table goes to
    standard output, and a page with heat maps and curves to the folder.
    """

    runs: Path
    """a sweep's folder, or any folder with runs somewhere under it"""
    by: Literal["p1", "p1_all", "p5", "p10", "mrr"] = "p1"
    """the dev score that ranks them; p1_all is fairer if their vocabularies differ"""
    out: Path | None = None
    """the page; by default report.html in that folder, or runs.html if it is itself a run"""


def report(options: Report) -> None:
    page = _page(options)

    from gri.reporting.sweep import Sweep
    from gri.reporting.sweep_report import summary, write_page

    sweep = Sweep(options.runs, options.by)
    print(summary(sweep))
    write_page(sweep, page)
    print(f"\nThe page is {page}")


def _page(options: Report) -> Path:
    """Where the page goes: never over a run's own report, nor over a file of another kind."""
    page = (options.out or options.runs).expanduser()
    if not options.out or page.is_dir() or not (page.suffix or page.exists()):
        return page / ("runs.html" if _is_run(page) else "report.html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError("out= must be a folder, or a name that ends in .html", page)
    if page.name == "report.html" and _is_run(page.parent):
        raise InputError("this is a run's own report; choose another out=", page)
    return page


def _is_run(folder: Path) -> bool:
    return (folder / "config.yaml").exists()


main = Command("report", Report, report)
