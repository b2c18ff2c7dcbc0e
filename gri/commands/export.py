"""`gri export`."""

from pathlib import Path

from gri.commands.command import Command
from gri.glossary.options import ExportOptions


def export(options: ExportOptions) -> Path:
    from gri.glossary.export import export_glossary  # late, so that help loads nothing heavy

    return export_glossary(options)


def show(path: Path) -> None:
    print(f"The glossary is {path}")


main = Command("export", ExportOptions, export, show)
