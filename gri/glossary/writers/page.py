"""One self-contained HTML dictionary, which searches both ways as you type."""

from pathlib import Path

from gri.core.files import write_text
from gri.core.pages import inline_script, render
from gri.core.printable import printable
from gri.glossary.entries import GENERATOR, Glossary
from gri.text.languages import is_known, name_of


def write_html(path: Path, glossary: Glossary) -> None:
    page = render(
        "gri.glossary",
        "dictionary.html",
        glossary=glossary,
        generator=GENERATOR,
        source=_name(glossary.source_lang) or "Source",
        target=_name(glossary.target_lang) or "Target",
        **inline_script("gri.glossary", "search.js"),
    )
    write_text(path, printable(page))


def _name(lang: str | None) -> str | None:
    return name_of(lang) if lang and is_known(lang) else None
