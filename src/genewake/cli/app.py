"""The commands, and what becomes of their errors."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from genewake.cli.demo import demo
from genewake.cli.diagnose import diagnose
from genewake.cli.evaluate import evaluate
from genewake.cli.flags import with_flags
from genewake.cli.infer import infer
from genewake.cli.rank import rank
from genewake.core.errors import InputError
from genewake.core.version import __version__

MISTAKE = 2
INTERRUPTED = 130
CLOSED_PIPE = 141

app = App(
    name="genewake",
    help="Rank genes by network propagation, and infer networks from expression.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
COMMANDS: list[Callable[..., None]] = [rank, diagnose, evaluate, infer, demo]
for place, command in enumerate(COMMANDS):
    app.command(command, sort_key=place)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        return _fail(f"{error}\nSee genewake {' '.join(error.command_chain or ())} --help")
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (InputError, OSError) as error:
        return _fail(with_flags(str(error)))
    except MemoryError:
        return _fail("The memory ran out. Use a smaller network, or fewer sets or genes at a time.")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED
    return 0


def _fail(message: str) -> int:
    print(f"Error: {message}".replace("genewake  ", "genewake "), file=sys.stderr)
    return MISTAKE


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {with_flags(str(message))}", file=sys.stderr)
