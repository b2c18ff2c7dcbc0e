"""Running an experiment from the command line, with keys as gri's own commands take them."""

import sys
from typing import Any

from gri.commands.command import Command
from gri.core.errors import InputError


def run_script(command: Command[Any]) -> None:
    try:
        command(sys.argv[1:] or ["--help"])
    except InputError as error:
        sys.exit(str(error))
