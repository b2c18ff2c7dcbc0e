"""The `gri` command: finds the subcommand, and turns a user's mistake into a short message."""

import errno
import os
import sys
from contextlib import redirect_stdout
from importlib import import_module

from gri import __version__
from gri.commands.system.help import group_help
from gri.commands.system.streams import PrintableStream, set_up_streams
from gri.core.errors import InputError

# Each module's `main` is a Command or a CommandGroup. It is imported only when it is asked for.
COMMANDS = {
    "build": ("gri.commands.build", "two corpora and your dictionary -> a larger dictionary"),
    "train": ("gri.commands.train", "the same, with any method, for experiments"),
    "embed": ("gri.commands.embed", "one corpus -> word vectors"),
    "map": ("gri.commands.map", "a run or two vector files -> a new run; also learns corrections"),
    "translate": ("gri.commands.translate", "translate the words on standard input with a run"),
    "export": ("gri.commands.export", "a run -> a glossary, as a sheet, TBX or a web page"),
    "evaluate": ("gri.commands.evaluate", "score mapped vectors or a lexicon against a dictionary"),
    "report": ("gri.commands.report", "one table and one page over many runs"),
    "dashboard": ("gri.commands.dashboard", "save a wandb dashboard for a sweep"),
    "clir": ("gri.commands.clir", "cross-language search, and models that predict its quality"),
}


def usage() -> str:
    summaries = {name: summary for name, (_, summary) in COMMANDS.items()}
    return group_help("gri", summaries, "gri train data=toy")


def main(arguments: list[str] | None = None) -> None:
    set_up_streams()
    if "OMP_WAIT_POLICY" not in os.environ:
        # OpenMP's idle threads would spin 100 times as long, on cores that a busy machine lacks.
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help", "--version"):
        print(__version__ if command == "--version" else usage())
        return
    if command not in COMMANDS:
        sys.exit(f"gri: there is no command '{command}'\n{usage()}")
    try:
        with redirect_stdout(PrintableStream(sys.stdout)):
            import_module(COMMANDS[command][0]).main(rest)
        sys.stdout.flush()
    except InputError as error:
        sys.exit(f"gri: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
    except OSError as error:  # from a library's own writing, or from standard output
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.stdout = None
        sys.exit(f"gri: {error.filename or 'the output'}: cannot be written ({error.strerror})")
