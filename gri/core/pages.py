"""Self-contained HTML pages: one base template, everything escaped, figures as inline SVG."""

import io
import math
import re
import warnings
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

import matplotlib
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#8c6d31")

# Draw under `matplotlib.rc_context(STYLE)`. It also keeps a user's `$x$` from being read as maths.
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType; publishers refuse the default, Type 3
    "savefig.dpi": 200,
    "svg.fonttype": "none",  # text stays text, so the browser shapes every script
    "svg.hashsalt": "gri",  # the same figure gives the same bytes
    "text.parse_math": False,
}


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill a template from `package`'s templates folder. It may extend "page.html"."""
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("gri.core")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(svg=inline_svg, number=number)
    return pages.get_template(template).render(values)


def inline_script(package: str, name: str) -> dict[str, Markup]:
    """For `render`: a `script` from the templates folder, and the digest by which it may run."""
    script = (files(package) / "templates" / name).read_text(encoding="utf-8")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return {"script": Markup(script), "script_digest": Markup(digest)}


def save_figure(figure: Figure, file: Path | IO[str], kind: str) -> None:
    """As `svg`, `pdf` or `png`. No date is kept, so the same figure gives the same bytes."""
    dropped = {"svg": ["Creator", "Date", "Format", "Type"], "pdf": ["CreationDate"], "png": []}
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        if kind == "svg":  # matplotlib only measures the text; the browser has the fonts
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not supp")
        figure.savefig(file, format=kind, metadata=dict.fromkeys(dropped[kind]))


def inline_svg(figure: Figure) -> Markup:
    """A figure as an `<svg>` element; in a template, `{{ figure | svg }}`."""
    drawing = io.StringIO()
    save_figure(figure, drawing, "svg")
    # HTML needs no prologue or namespaces, and without them a page names no outside address.
    opening, rest = drawing.getvalue().partition("<svg")[2].split(">", 1)
    opening = re.sub(r' xmlns(:\w+)?="[^"]*"', "", opening)
    return Markup(f"<svg{opening}>{rest}")


def number(value: float | None, digits: int = 3) -> str:
    """A number for a table, or a dash where there is none; in a template, `{{ x | number }}`."""
    if value is None or math.isnan(value):
        return "–"
    return f"{value:z.{digits}f}".replace("-", "−")
