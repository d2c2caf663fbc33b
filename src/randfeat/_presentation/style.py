"""The settings under the key `figures` of config.yaml.

They are apart from `figures.py`, so that checking a config does not import matplotlib.
"""

from typing import Annotated

from pydantic import Field

from randfeat._settings import Settings


class FigureStyle(Settings):
    #: A figure's width in inches. None gives each figure the width that suits its panels.
    width: Annotated[float, Field(ge=2, le=50)] | None = None
    #: The size of the text in points.
    font_size: Annotated[float, Field(ge=4, le=40)] = 9
