"""Setting the text with its values and figures. It needs no network and no Typst package."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import typst

from article import figures
from article.values import values
from randfeat._files import atomic
from randfeat._presentation.style import FigureStyle
from randfeat._replication.studies.folder import RunFolder, studies_in

HERE = Path(__file__).parent
#: The width of the text, in inches, and the size of the figures' letters as they are printed.
_PRINTED = FigureStyle(width=6.3, font_size=7.5)


def build(results: Path, pdf: Path, picture: Path) -> None:
    """Raises `typst.TypstError`, with the sentence, if the results no longer bear one out."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = RunFolder(results, folder, studies_in(results), style=_PRINTED)
        known = {"values": json.dumps(values(run))}
        _set(HERE, known | {"figures": "no"})  # so that a false sentence fails at once
        figures.draw(run)
        for source in HERE.glob("*.typ"):
            shutil.copy(source, folder)
        with atomic(pdf) as partial:
            partial.write_bytes(_set(folder, known))
        shutil.copy(folder / "overview.png", picture)


def assertions(results: Path) -> list[dict[str, Any]]:
    """Each asserted `sentence` in order, and whether it `holds` on those results."""
    run = RunFolder(results, results, studies_in(results))
    inputs = {"values": json.dumps(values(run)), "figures": "no", "strict": "no"}
    options: dict[str, Any] = {"field": "value", "sys_inputs": inputs, "ignore_system_fonts": True}
    return json.loads(typst.query(str(HERE / "main.typ"), "<assertion>", **options))


def _set(folder: Path, inputs: dict[str, str]) -> bytes:
    return typst.compile(str(folder / "main.typ"), sys_inputs=inputs, ignore_system_fonts=True)
