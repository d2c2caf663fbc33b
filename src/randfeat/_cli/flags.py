"""The arguments and flags that several commands have."""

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
    str | None, typer.Option(metavar="COL", help="Hold out whole groups of rows, named here.")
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
    """The family that --features names. A user's file imports TensorFlow, so that starts first."""
    from randfeat._core import plugins, runtime
    from randfeat._core.families import FAMILIES

    if spec not in FAMILIES:
        plugins.locate(spec, Path())  # a slip in the name is reported at once
        runtime.start(threads)
    family = plugins.load_family(spec)
    plugins.check_family(family)
    return family


def saved_family(spec: str | None, threads: int | None) -> "FeatureFamily | None":
    """The family to open a model with. "auto" is no family, and its models need none."""
    return None if spec is None or spec == "auto" else family_of(spec, threads)


class FlagsOnce(TyperCommand):
    """A command that refuses a flag given twice. Typer would keep the last, and say nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not flag.multiple:
                ctx.fail(f"{'/'.join(flag.opts + flag.secondary_opts)} is given more than once")
        return super().parse_args(ctx, args)


def _flag(name: str, kind: Any, text: str, metavar: str | None = None) -> inspect.Parameter:
    panel = "Reading files (worked out unless given)"
    option = typer.Option(help=text, metavar=metavar, rich_help_panel=panel)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


_FORM = [
    _flag("delimiter", str, "A character, or tab, semicolon, comma, pipe or space.", "CHAR"),
    _flag("encoding", str, "Such as cp1250 or shift-jis.", "NAME"),
    _flag("header", bool, "Whether the first row holds names."),
    _flag("skip_rows", int, "Lines to ignore at the top.", "N"),
    _flag("sheet", str, "A workbook's sheet, by name or number.", "NAME"),
    _flag("decimal", Literal["point", "comma"], "Settles 1,234 and 1.234."),
    _flag("date_order", Literal["dmy", "mdy", "ymd"], "Settles 01/02/2024."),
    _flag("annotations", Literal["keep", "skip"], "Settles rows like units, totals or notes."),
    _flag("first_index", int, "Whether a LIBSVM file to test or predict counts from 0 or 1.", "N"),
    _flag("missing", list[str], "A further spelling of a missing value. Repeatable.", "TEXT"),
    _flag("not_missing", list[str], "Take this, such as NA, literally. Repeatable.", "TEXT"),
]
_COLUMNS = [
    _flag("drop", list[str], "Leave this column out. Repeatable.", "COL"),
    _flag("categorical", list[str], "Read this column as categories. Repeatable.", "COL"),
    _flag("numeric", list[str], "Read this column as numbers. Repeatable.", "COL"),
]

Command = Callable[..., None]


def reading_flags(*, training: bool = True) -> Callable[[Command], Command]:
    """Turn a command's keyword `options` into a flag for each field of `ReadOptions`.

    Only a command that trains has a say in which columns are used, and as what.
    """
    flags = _FORM + _COLUMNS if training else _FORM

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            fields = {flag.name: given.pop(flag.name) for flag in flags}
            command(**given, options=_read_options(fields))

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        run.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
        return run

    return decorate


def _read_options(fields: dict[str, Any]) -> Any:
    from pydantic import ValidationError

    from randfeat._tabular.reading.options import ReadOptions

    try:
        return ReadOptions(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        flag = str(first["loc"][0]).replace("_", "-")
        raise InputError(f"--{flag}: {first['msg'].removeprefix('Value error, ')}") from error
