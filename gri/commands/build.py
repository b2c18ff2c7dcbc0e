"""usage: gri build source_text=TEXT target_lang=en dictionary=FILE out=FOLDER [key=value ...]

Make a bilingual dictionary from your texts and the pairs that you already have. For any target
but English, give target_text= or aligned lines.

  gri build source_text=texts/ source_lang=wo target_lang=en dictionary=lexicon.lift \\
            parallel_source=bible-wo/ parallel_target=bible-en/ out=runs/wo

It is `gri train data=files experiment=best`, and takes all the keys of `gri train --help` too.
It writes no vector files unless you give write_vectors=true.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from gri.commands import train
from gri.commands.command import ConfigCommand
from gri.commands.system.arguments import Arguments
from gri.commands.system.help import file_help
from gri.core.errors import InputError
from gri.core.options import unknown_key
from gri.runs.identity import CONF
from gri.runs.settings import DICTIONARIES, GROUPS, LANGUAGES, ORTHOGRAPHY, TrainSettings

FILE_KEYS = "source_text", "target_text", "target_vectors", *DICTIONARIES, *LANGUAGES, *ORTHOGRAPHY
_DEFAULTS = {"data": "files", "experiment": "best", "write_vectors": "false"}
_PREFIXED = re.compile(rf"(?<![\w./-])data\.({'|'.join(FILE_KEYS)})\b")


class Build(ConfigCommand):
    """`gri train`, with other defaults, and with the keys of `data=files` at the top."""

    def parse(self, arguments: Sequence[str]) -> Arguments:
        typed = Arguments.parse(arguments)
        for key in typed.keys:
            _check(key)
        defaults = [f"{key}={value}" for key, value in _DEFAULTS.items() if key not in typed.keys]
        overrides = [
            f"data.{each.lstrip('+')}" if key in FILE_KEYS else each
            for key, each in zip(typed.keys, typed.overrides, strict=True)
        ]
        return replace(typed, overrides=defaults + overrides)

    def __call__(self, arguments: Sequence[str]) -> None:
        try:
            super().__call__(arguments)
        except InputError as error:  # which names the keys as `gri train` takes them
            raise InputError(_PREFIXED.sub(r"\1", str(error))) from None

    def help(self, user_folders: Sequence[Path] = (), flags: bool = True) -> str:
        return f"{__doc__}\n{file_help(CONF / 'data' / 'files.yaml')}"


def _check(key: str) -> None:
    if key.partition(".")[0] == "data":
        advice = f"give {name}=" if (name := key.partition(".")[2]) else "it reads your own files"
        raise InputError(f"there is no key '{key}' in gri build; {advice}")
    known = [*FILE_KEYS, *TrainSettings.model_fields, *GROUPS, *_DEFAULTS]
    if key not in known and set(get_close_matches(key, known, n=1)) & set(FILE_KEYS):
        raise InputError(unknown_key(key, known))


main = Build(**vars(train.main))
