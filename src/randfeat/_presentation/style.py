"""The key `figures` of config.yaml."""

from typing import Annotated

from pydantic import Field

from randfeat._settings import Settings


class FigureStyle(Settings):
    #: Inches. None gives each figure the width that suits its panels.
    width: Annotated[float, Field(ge=2, le=50)] | None = None
    #: Points.
    font_size: Annotated[float, Field(ge=4, le=40)] = 9
