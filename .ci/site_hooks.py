"""MkDocs hooks: the key reference comes from `conf/`, and doctests are shown as code."""

import re
from itertools import groupby
from pathlib import Path

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority

CONF = Path(__file__).parents[1] / "conf"
MARK = "<!-- conf -->"
DOCTEST = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
WIRING = re.compile(r"^(_target_|_partial_|# @package).*\n", re.MULTILINE)  # no user sets these
BEFORE_OTHERS = 50  # a priority: mkdocstrings copies the extensions, and fences are read at 25


class FenceDoctests(Preprocessor, Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(self, "doctests", BEFORE_OTHERS)

    def run(self, lines: list[str]) -> list[str]:
        return DOCTEST.sub(r"```pycon\n\g<0>\n```", "\n".join(lines)).split("\n")


@event_priority(BEFORE_OTHERS)
def on_config(config: MkDocsConfig) -> None:
    config.markdown_extensions.append(FenceDoctests())


def on_page_markdown(markdown: str, **_: object) -> str:
    return markdown.replace(MARK, reference()) if MARK in markdown else markdown


def reference() -> str:
    shipped = (path for path in CONF.rglob("*.yaml") if path.parent.name != "local")
    files = sorted(shipped, key=lambda path: (path.parent, path.name))
    sections = []
    for folder, paths in groupby(files, key=lambda path: path.parent):
        group = folder.relative_to(CONF).as_posix()
        sections.append("## Commands" if folder == CONF else f"## {group}")
        for path in paths:
            keys = WIRING.sub("", path.read_text("utf-8"))
            sections.append(f"### {path.stem}\n\n```yaml\n{keys}```")
    return "\n\n".join(sections)
