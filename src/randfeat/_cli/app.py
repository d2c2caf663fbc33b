"""The entry point of `randfeat`. It registers the commands and prints each error as one line."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import randfeat
from randfeat._cli import console
from randfeat._cli.compare import compare
from randfeat._cli.fit import fit
from randfeat._cli.flags import FlagsOnce
from randfeat._cli.predict import predict
from randfeat._cli.replication import redraw, reproduce, verify
from randfeat._cli.score import score
from randfeat._errors import InputError

#: The shell's exit status after Ctrl-C: 128 plus the number of SIGINT.
_INTERRUPTED = 130

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=FlagsOnce)(fit)
app.command(cls=FlagsOnce)(predict)
app.command(cls=FlagsOnce)(score)
app.command(cls=FlagsOnce)(compare)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(reproduce)
app.command()(verify)
app.command()(redraw)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Random ReLU and Fourier features, on your data and on the paper's."""
    if version:
        console.result(f"randfeat {randfeat.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        console.result(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `randfeat` command line, and return its exit status.

    `arguments` are the words after `randfeat`, by default those of `sys.argv`. The status is 0 for
    success, 1 for a failure, 2 for a wrong flag and 130 after Ctrl-C.
    """
    # A notebook may set a matplotlib backend that is not installed here. No command needs one.
    os.environ.pop("MPLBACKEND", None)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: console.note(f"warning: {message}")
            status = app(arguments, prog_name="randfeat", standalone_mode=False) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Discard stdout, or Python complains as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory; use fewer rows, columns or features")
    except typer.TyperException as error:
        return _fail(f"{error.format_message()} (see --help)", status=2)
    return _fail("interrupted", status) if status == _INTERRUPTED else status


def _fail(message: str, status: int = 1) -> int:
    """Print `message` as an error on stderr, and return the exit status `status`."""
    console.note(f"error: {message}")
    return status
