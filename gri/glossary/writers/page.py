"""One self-contained HTML dictionary, which searches both ways as you type."""

from pathlib import Path

from iso639 import Lang

from gri.core.files import write_text
from gri.core.pages import inline_script, render
from gri.formats.headings import language_of
from gri.glossary.entries import GENERATOR, Glossary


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
    write_text(path, page)


def _name(lang: str | None) -> str | None:
    """`Swahili` for `sw`, whose name in ISO 639 is `Swahili (macrolanguage)`."""
    code = lang and language_of(lang)
    return Lang(code).name.partition(" (")[0] if code else lang
