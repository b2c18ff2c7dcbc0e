"""Reading XML with entities and the network off, and choosing among the languages that it names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gri.core.errors import InputError
from gri.core.files import reading
from gri.core.printable import printable
from gri.text.languages import find_language, same_language

Element = Any  # lxml's
Wanted = Sequence[int | str | None]  # languages, or their places in a file from 1

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_xml(path: str | Path, kind: str) -> Element:
    """The root. Its file says what its encoding is."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        with reading(path, binary=True) as stream:
            root = etree.fromstring(stream.read(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"this should be {kind}, but is damaged ({error.msg})", path) from None
    if (entity := next(root.iter(etree.Entity), None)) is not None:
        cause = f"entities such as {entity.text} are not read; write the characters themselves"
        raise InputError(cause, path, entity.getparent().sourceline)
    return root


def name(element: Element) -> str:
    """Without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def named(element: Element, *names: str) -> list[Element]:
    """At any depth."""
    return list(element.iter(*(f"{{*}}{each}" for each in names)))


def children(element: Element, *names: str) -> list[Element]:
    return list(element.iterchildren(*(f"{{*}}{each}" for each in names)))


def text(element: Element, without: Collection[str] = ()) -> str:
    """On one line, and `without` what elements of those names hold."""

    def pieces(parent: Element) -> Iterator[str]:
        yield parent.text or ""
        for child in parent:
            if name(child) and name(child) not in without:
                yield from pieces(child)
            yield child.tail or ""

    return " ".join("".join(pieces(element)).split())


def language(element: Element) -> str:
    return (element.get(_LANG) or element.get("lang") or "").lower()


def is_language(tag: str, wanted: str) -> bool:
    """`en` is `en-GB`, `eng` and `English` too."""
    ours, theirs = (
        find_language(each) or find_language(each.split("-")[0]) for each in (tag, wanted)
    )
    return same_language(ours, theirs) if ours and theirs else tag == wanted.lower()


def two_languages(
    tags: Iterable[str], wanted: Wanted, path: str | Path, how: str
) -> list[list[str]]:
    """The tags of the source and of the target. `how` shows the key that chooses them."""
    tags = list(dict.fromkeys(tags))
    languages: dict[str, list[str]] = {}
    for tag in tags:
        first = next((each for each in languages if is_language(each, tag)), tag)
        languages.setdefault(first, []).append(tag)
    listed = ", ".join(tags) or "none"

    def find(name: int | str) -> list[str]:
        if isinstance(name, int):
            found = [*languages.values()][name - 1 : name]
        elif "-" in (exact := find_language(name) or name) and exact.lower() in tags:
            found = [[exact.lower()]]
        else:
            found = [each for first, each in languages.items() if is_language(first, name)]
        if not found:
            raise InputError(f"nothing is in language {name}; the file has {listed}", path)
        return found[0]

    chosen = [None if name is None else find(name) for name in wanted]
    others = [each for each in languages.values() if each not in chosen]
    if None in chosen and len(others) != chosen.count(None):
        raise InputError(f"the languages are {listed}; choose two, as in {how}", path)
    return [each or others.pop(0) for each in chosen]


def writable(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
