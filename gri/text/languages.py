"""The one reading of language codes and names, by `langcodes`. A tag is one of BCP 47."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

if TYPE_CHECKING:  # imported where it is needed, since most commands name no language
    import langcodes

_CODE = re.compile(r"[a-z]{2,3}([-_][a-z]{3})?([-_]([a-z]{2}|[a-z\d]{4,8}|\d{3}|x[-_].+))*", re.I)
_QUALIFIER = re.compile(r" ?\([^()]*\)$")
_LONGEST_NAME = 60
_NEAR = 5  # in CLDR's distances: Norwegian is 1 from Bokmål, and 12 from Danish
_UNDETERMINED = "und"


def language_tag(typed: str) -> str:
    """The tag for a code or a name. Raises a ValueError for anything else.

    >>> [language_tag(each) for each in ("ukr", "pt_BR", "cak-GT", "Turkish", "swh", "qaa")]
    ['uk', 'pt-BR', 'cak-GT', 'tr', 'sw', 'qaa']
    """
    if tag := find_language(typed):
        return tag
    raise ValueError(
        "must be a language's code or name, such as en, ja, cak, pt-BR or Turkish; "
        "for one that has no code, give und or qaa"
    )


def find_language(typed: str) -> str | None:
    """A short name with a capital is a name: `Mon` is the language Mon, and `mon` is Mongolian."""
    typed = typed.strip()
    if len(typed) > 2 and typed.istitle():
        return tag_of_name(typed) or tag_of_code(typed)
    return tag_of_code(typed) or tag_of_name(typed)


@lru_cache(1000)
def tag_of_code(code: str) -> str | None:
    import langcodes

    if not _CODE.fullmatch(code) or not langcodes.tag_is_valid(code):
        return None
    tag, wider = (langcodes.standardize_tag(code, macro) for macro in (False, True))
    # Rules and stemmers go by the usual code: Standard Arabic is Arabic, but Fanti is not Akan.
    return wider if wider != tag and name_of(wider) in _full_name(tag) else tag


@lru_cache(1000)
def tag_of_name(name: str) -> str | None:
    """A language's name in English, or its own name for itself."""
    import langcodes

    name = _QUALIFIER.sub("", name).casefold()
    if not 2 < len(name) <= _LONGEST_NAME:
        return None

    def find(text: str, language: str | None) -> langcodes.Language | None:
        with suppress(LookupError):
            return langcodes.find(text, language)
        return None

    # The library also takes any longer text that starts with a name, such as `English notes`.
    if (found := find(name, "en")) and (find(name[:-1], "en") != found or _is_named(found, name)):
        return tag_of_code(found.to_tag())
    if (found := find(name, None)) and _is_named(found, name):
        return tag_of_code(found.to_tag())
    return None


def name_of(tag: str) -> str:
    """In English, without its region or script. A language that has no name keeps its code."""
    name = _full_name(tag)
    return tag if name.startswith("Unknown") else _QUALIFIER.sub("", name)


def base_language(tag: str) -> str:
    """Without its script and region: `pt` for `pt-BR`."""
    return tag.partition("-")[0]


def is_known(tag: str | None) -> bool:
    return bool(tag) and base_language(str(tag)) != _UNDETERMINED


def same_language(one: str, other: str) -> bool:
    """Whether two tags differ at most in script, region or written standard.

    >>> same_language("ceb", "ceb-PH"), same_language("no", "nb-NO"), same_language("no", "da")
    (True, True, False)
    """
    import langcodes

    one, other = base_language(one), base_language(other)
    return one == other or langcodes.tag_distance(one, other) <= _NEAR


def _full_name(tag: str) -> str:
    import langcodes

    return langcodes.Language.get(tag).language_name()


def _is_named(language: "langcodes.Language", name: str) -> bool:
    return name in (language.display_name().casefold(), language.autonym().casefold())


LanguageTag = Annotated[str, AfterValidator(language_tag)]  # the type of a key
