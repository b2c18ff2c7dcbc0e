"""`report.html` for one run."""

from gri.runs.run import Run
from gri.text.files import write_text
from gri.text.pages import render


def write_report(run: Run) -> None:
    write_text(run.path / "report.html", render("gri.reporting", "run.html", run=run))
