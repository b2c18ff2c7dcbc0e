"""From `key=value` as people type it to Hydra's grammar, in which a user's text stays text."""

import re
from pathlib import Path
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.errors import HydraException
from omegaconf import OmegaConf

from gri.commands.system import keys
from gri.commands.system.definition import Definition
from gri.core.errors import InputError
from gri.core.interpolation import literal
from gri.core.options import Options, unquote

# The files that config groups name. A settings class shows its own by their type.
GROUP_PATH = re.compile(
    r"\w+\.vectors|data\.(\w+_(text|vectors|url|spelling)|parallel\w*|train|dev|test|dictionary)"
)
_WORD = re.compile(r"(?!(true|false|null|inf|nan)$)[a-z][\w.-]*", re.ASCII | re.IGNORECASE)
_LANGUAGE = re.compile(r"data\.\w*lang")  # or `nan`, which is Min Nan, would be a number
_LETTERS = re.compile(r"data\.\w+_letters")
_SEVERAL_FILES = re.compile(r"(data\.)?(train|dev|test|dictionary)|lexicon|corrections")
_SWEEP_FUNCTION = re.compile(r"(choice|range|glob|sort|shuffle|tag)\(.*\)")
_HEXADECIMAL = "_hex_"  # marks an entry's name that Hydra would not take for a key


def in_grammar(argument: str, command: Definition[Any], sweep: bool = False) -> str:
    """One argument as Hydra should read it.

    In a sweep commas part the values, unless they are in `out`, a query or the name of a file.
    """
    settings = command.settings
    key, equals, value = argument.partition("=")
    name = key.lstrip("+")
    top, *inner = name.split(".")
    is_entry = len(inner) > 1 and keys.takes_names(settings, top)
    if is_entry:
        key = f"++{top}.{_as_key('.'.join(inner[:-1]))}.{inner[-1]}"
    if not equals or value == "null":
        return f"{key}{equals}{value}"
    if _SEVERAL_FILES.fullmatch(name) and (files := _listed_files(value)):
        return f"{key}=[{','.join(quote(literal(each)) for each in files)}]"
    if keys.is_verbatim(settings, name) or _LETTERS.fullmatch(name):
        is_wrapped = value[:1] not in value[1:-1]
        return f"{key}={quote(literal(unquote(value) if is_wrapped else value))}"

    always_quoted = is_entry or keys.is_path(settings, name) or bool(GROUP_PATH.fullmatch(name))
    is_text = always_quoted or keys.is_string(settings, name) or bool(_LANGUAGE.fullmatch(name))
    read = None if is_text else parsed(f"key={value}")
    if read and (command.outputs or not read.is_sweep_override()):
        return argument
    if listed := None if is_text else re.fullmatch(r"\[([^'\"]*)\]", value):
        items = [each.strip() for each in listed[1].split(",")]
        return f"{key}=[{','.join(each if each.isdigit() else quote(each) for each in items)}]"
    may_be_many = sweep and name != "out" and not _names_a_file(value)
    if may_be_many and _is_written_sweep(value):
        return f"{key}={value}"
    values = value.split(",") if may_be_many and not _in_quotes(value) else [value]
    may_be_bare = is_text and not always_quoted
    return f"{key}=" + ",".join(_as_text(each, settings, may_be_bare) for each in values)


def parsed(override: str, loader: ConfigLoader | None = None) -> Override | None:
    """None if Hydra's grammar refuses it."""
    try:
        return OverridesParser.create(loader).parse_overrides([override])[0]
    except HydraException:
        return None


def single_values(override: Override) -> list[str]:
    """The overrides of one value each that it stands for; for an interval, its two ends."""
    if isinstance(span := override.value(), IntervalSweep):
        values = [str(span.start), str(span.end)]
    elif override.is_sweep_override():
        values = list(override.sweep_string_iterator())
    else:
        return [str(override.input_line)]
    if not values:
        raise InputError(f"{override.input_line}: there is no value in it")
    return [f"{override.get_key_element()}={value}" for value in values]


def quote(value: str) -> str:
    return "'" + re.sub(r"(\\*)('|\Z)", lambda m: 2 * m[1] + "\\'" * bool(m[2]), value) + "'"


def as_typed(key: str) -> str:
    """A key, or a part of one, with an entry's name as the user gave it."""
    return re.sub(rf"{_HEXADECIMAL}([0-9a-f]*)", lambda m: bytes.fromhex(m[1]).decode(), key)


def _as_key(name: str) -> str:
    is_plain = _WORD.fullmatch(name) and "." not in name
    return name if is_plain else _HEXADECIMAL + name.encode(errors="replace").hex()


def _as_text(value: str, settings: type[Options], may_be_bare: bool) -> str:
    """`${...}` is an interpolation only where it names a key or a resolver."""
    is_reference = value in (f"${{{key}}}" for key in settings.model_fields)
    if value == "null" or (may_be_bare and (_WORD.fullmatch(value) or is_reference)):
        return value
    if _names_a_file(value):
        return quote(literal(value))
    written = _in_quotes(value)
    text = written or unquote(value)

    def escaped(opening: re.Match[str]) -> str:
        name, end = opening[1] or "", opening[2]
        is_key = end == "}" and (name in settings.model_fields or "." in name)
        return "${" if is_key or (end == ":" and OmegaConf.has_resolver(name)) else "\\${"

    marked = re.sub(r"(?<!\\)\$\{(?=([\w.]+)([:}])|)", escaped, text)
    return value if written and marked == text else quote(marked)


def _in_quotes(value: str) -> str | None:
    """The text of one value that is quoted as Hydra quotes."""
    if value[:1] not in ("'", '"') or not (override := parsed(f"key={value}")):
        return None
    return None if override.is_sweep_override() else str(override.value())


def _is_written_sweep(value: str) -> bool:
    """Whether it is several values in Hydra's own words, as in `'a b','c d'` or `choice(a,b)`."""
    if not _SWEEP_FUNCTION.fullmatch(value) and value[:1] not in ("'", '"'):
        return False
    override = parsed(f"key={value}")
    return bool(override and override.is_sweep_override())


def _listed_files(value: str) -> list[str]:
    """Those of `[a.lift, my words.xlsx]`. A name that has a comma needs quotes."""
    if not re.fullmatch(r"\[[^][]+\]", value) or _names_a_file(value):
        return []
    return [
        unquote(each.strip())
        for each in re.findall(r"""\s*(?:'[^']*'|"[^"]*"|[^,]+)""", value[1:-1])
    ]


def _names_a_file(value: str) -> bool:
    try:
        return bool(value) and Path(value).expanduser().exists()
    except (OSError, RuntimeError):  # too long for a name, or the home of an unknown user
        return False
