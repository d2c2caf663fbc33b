"""The arguments and flags that several commands share, declared once as Typer annotations."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from randfeat._errors import InputError

if TYPE_CHECKING:
    from randfeat._core.families import FeatureFamily

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV, TSV, xlsx, Parquet, LIBSVM or npz.")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `randfeat fit`.")]
OwnFamily = Annotated[
    str | None,
    typer.Option(metavar="SPEC", help="Your own family, as it was given to `randfeat fit`."),
]
Target = Annotated[
    str | None,
    typer.Option(metavar="COL", help="The column to predict: a name, a number from 1, or 'last'."),
]
Test = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The held-out rows. Default: a fifth of FILE.")
]
Group = Annotated[
    str | None, typer.Option(metavar="COL", help="Hold out whole groups of rows, by this column.")
]
Time = Annotated[
    str | None, typer.Option(metavar="COL", help="Hold out the latest rows, by this column.")
]
TaskFlag = Annotated[
    Literal["classification", "regression"] | None,
    typer.Option(help="Default: inferred from the target."),
]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Fixes every random choice.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Default: all usable CPUs.")
]


def family_of(spec: str, threads: int | None) -> "FeatureFamily":
    """Load and check the family of features that `spec`, the value of `--features`, names.

    `spec` is a built-in name such as "relu", or a user's class such as "mine.py:Tanh". A user's
    file may import TensorFlow, so TensorFlow is first started with `threads` threads (None means
    all usable CPUs).
    """
    from randfeat._core import plugins, runtime
    from randfeat._core.families import FAMILIES

    if spec not in FAMILIES:
        plugins.locate(spec, Path())  # reports a misspelt name before the slow start
        runtime.start(threads)
    family = plugins.load_family(spec)
    plugins.check_family(family)
    return family


def saved_family(spec: str | None, threads: int | None) -> "FeatureFamily | None":
    """Load the family of random features that is needed to open a saved model, or return None.

    A model file holds no code, so a model fitted with a user's own class needs `--features` again.
    `spec` is that flag's value, such as "mine.py:Tanh", and `threads` limits TensorFlow's threads.
    The result is None if `spec` is None or "auto".
    """
    return None if spec is None or spec == "auto" else family_of(spec, threads)


class FlagsOnce(TyperCommand):
    """A command that refuses a repeated flag, where Typer would silently keep the last value.

    Flags that collect a list, such as `--drop`, may still be repeated.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not flag.multiple:
                ctx.fail(f"{'/'.join(flag.opts + flag.secondary_opts)} is given more than once")
        return super().parse_args(ctx, args)


def _reading_flag(name: str, kind: Any, text: str, metavar: str | None = None) -> inspect.Parameter:
    """Declare an optional flag about reading files, as a parameter for a command's signature.

    `kind` is the type of the flag's value, `text` is its help, and `metavar` stands for the value
    in the help.
    """
    panel = "Reading files (worked out unless given)"
    option = typer.Option(help=text, metavar=metavar, rich_help_panel=panel)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


#: Flags about a file's format, which every command that reads a table has.
_FORMAT_FLAGS = [
    _reading_flag(
        "delimiter", str, "A character, or tab, semicolon, comma, pipe or space.", "CHAR"
    ),
    _reading_flag("encoding", str, "Such as cp1250 or shift-jis.", "NAME"),
    _reading_flag("header", bool, "Whether the first row holds names."),
    _reading_flag("skip_rows", int, "Lines to ignore at the top.", "N"),
    _reading_flag("sheet", str, "A workbook's sheet, by name or number.", "NAME"),
    _reading_flag(
        "decimal",
        Literal["point", "comma"],
        "The decimal mark, where a number such as 1,234 is ambiguous.",
    ),
    _reading_flag(
        "date_order",
        Literal["dmy", "mdy", "ymd"],
        "The order of day, month and year, where 01/02/2024 is ambiguous.",
    ),
    _reading_flag(
        "annotations",
        Literal["keep", "skip"],
        "What to do with rows that look like units, totals or notes.",
    ),
    _reading_flag(
        "first_index", int, "Whether a LIBSVM file to test or predict counts from 0 or 1.", "N"
    ),
    _reading_flag(
        "missing", list[str], "A further spelling of a missing value. Repeatable.", "TEXT"
    ),
    _reading_flag(
        "not_missing", list[str], "Take this, such as NA, literally. Repeatable.", "TEXT"
    ),
]
#: Flags that choose the input columns and their types, which only commands that train have.
_COLUMN_FLAGS = [
    _reading_flag("drop", list[str], "Leave this column out. Repeatable.", "COL"),
    _reading_flag("categorical", list[str], "Read this column as categories. Repeatable.", "COL"),
    _reading_flag("numeric", list[str], "Read this column as numbers. Repeatable.", "COL"),
]

Command = Callable[..., None]


def reading_flags(*, training: bool = True) -> Callable[[Command], Command]:
    """Return a decorator that gives a command the flags for reading a file, such as `--delimiter`.

    There is one flag for each field of `ReadOptions`. The decorated function receives their values
    as one `ReadOptions`, in its keyword argument `options`. With `training=False`, the flags
    `--drop`, `--categorical` and `--numeric` are left out, because a saved model has already fixed
    which columns are used and their types.
    """
    flags = _FORMAT_FLAGS + _COLUMN_FLAGS if training else _FORMAT_FLAGS

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            fields = {flag.name: given.pop(flag.name) for flag in flags}
            command(**given, options=_read_options(fields))

        # Typer reads a command's flags from its signature and annotations.
        declared = inspect.signature(command).parameters.values()
        parameters = [each for each in declared if each.name != "options"] + flags
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _read_options(fields: dict[str, Any]) -> Any:
    """Build `ReadOptions` from the flags' values in `fields`, where None means "not given".

    An invalid value raises an `InputError` that names its flag.
    """
    from pydantic import ValidationError

    from randfeat._tabular.reading.options import ReadOptions

    try:
        return ReadOptions(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        flag = str(first["loc"][0]).replace("_", "-")
        raise InputError(f"--{flag}: {first['msg'].removeprefix('Value error, ')}") from error
