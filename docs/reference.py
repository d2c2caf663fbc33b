"""The parts of the site that are generated as it is built: its navigation and two references."""

import inspect
import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import typer

import randfeat
from randfeat import _escape, theory
from randfeat._cli.app import app

#: The names that users import.
PUBLIC = [
    *(f"randfeat.{name}" for name in randfeat.__all__ if name != "__version__"),
    "randfeat.layers.RandomFeatures",
    *(f"randfeat.theory.{name}" for name in theory.__all__),
]
#: Classes that users get back from a function, but never import.
_RETURNED = ["randfeat._comparison.result.Comparison", "randfeat._tabular.models.saved.SavedModel"]
#: The methods to show, of any class that has them. The rest are scikit-learn's or Keras's own.
_METHODS = [
    *("fit", "partial_fit", "transform", "predict", "predict_proba", "decision_function"),
    *("sample_y", "compute_features", "draw", "activation", "bandwidth", "kernel"),
    *("score_table", "to_latex", "plot", "plot_scores", "plot_kernel_error", "plot_costs"),
]


def navigation(index: str) -> str:
    """The sidebar: under each heading of the index, the pages that begin its list's items."""
    trees = []
    for section in index.split("\n## ")[1:]:
        pages = "\n".join(re.findall(r"^- \**\[[^]]+\]\((\S+)\.md\)", section, re.M))
        trees.append(
            f"\n```{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n{pages}\n```\n"
        )
    return "".join(trees)


def api() -> str:
    """A summary of the public names, and then each one's docstring."""
    lines = ["```{eval-rst}", ".. autosummary::", "   :nosignatures:", ""]
    lines += [f"   {name}" for name in PUBLIC]
    for name in PUBLIC + _RETURNED:
        found = resolve_name(name)
        if not inspect.isclass(found):
            lines += ["", f".. autofunction:: {name}"]
            continue
        lines += ["", f".. autoclass:: {name}"]
        # An estimator's class has methods such as partial_fit even if its default instance has not.
        for method in filter(lambda each: callable(getattr(found, each, None)), _METHODS):
            lines += ["", f"   .. automethod:: {method}"]
    return "\n".join([*lines, "```", ""])


def commands() -> str:
    """A section for each command, with a table of its arguments and flags."""
    group: Any = typer.main.get_command(app)
    sections = []
    for name, command in group.commands.items():
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        usage = f"```sh\nrandfeat {name} {' '.join(arguments)} [FLAGS]\n```"
        context = command.context_class(command)
        records = filter(None, (each.get_help_record(context) for each in command.params))
        rows = "".join(_row(*record) for record in records)
        table = f"| Argument or flag | Meaning |\n|---|---|\n{rows}"
        sections.append(f"## randfeat {name}\n\n{command.help}\n\n{usage}\n\n{table}")
    return "\n".join(sections)


def _row(spelling: str, meaning: str) -> str:
    """One line of `--help` as a row of a Markdown table, in which a bar would end the cell."""
    escaped = spelling.replace("|", r"\|")
    return f"| `{escaped}` | {_escape.markdown(meaning)} |\n"


#: The pages whose body is generated, and the function that writes each.
GENERATED: dict[str, Callable[[], str]] = {"docs/api": api, "docs/commands": commands}
