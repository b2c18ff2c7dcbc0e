"""One self-contained HTML dictionary, which searches both ways as you type."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from iso639 import Lang
from markupsafe import Markup

from gri.core.files import write_text
from gri.core.pages import render
from gri.formats.headings import language_of
from gri.glossary.entries import GENERATOR, Glossary


def write_html(path: Path, glossary: Glossary) -> None:
    script = (files("gri.glossary") / "templates" / "search.js").read_text(encoding="utf-8")
    page = render(
        "gri.glossary",
        "dictionary.html",
        glossary=glossary,
        generator=GENERATOR,
        source=_name(glossary.source_lang) or "Source",
        target=_name(glossary.target_lang) or "Target",
        script=Markup(script),
        script_digest=Markup(b64encode(sha256(script.encode()).digest()).decode()),
    )
    write_text(path, page)


def _name(lang: str | None) -> str | None:
    """`Swahili` for `sw`, whose name in ISO 639 is `Swahili (macrolanguage)`."""
    code = lang and language_of(lang)
    return Lang(code).name.partition(" (")[0] if code else lang
