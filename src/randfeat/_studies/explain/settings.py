"""The key `explain` of config.yaml."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from randfeat._settings import Settings
from randfeat._studies.settings import BaseStudySettings


class SizeSettings(Settings):
    repeats: Annotated[int, Field(ge=2)]
    train_rows: Annotated[int, Field(ge=10, le=20_000)]
    test_rows: Annotated[int, Field(ge=2)]
    search_rows: Annotated[int, Field(ge=5)]
    screened_folds: PositiveInt
    sgd_keeps: Literal["steps", "epochs"]
    widening: Annotated[int, Field(ge=2)]
    last_stage: Literal["free", "wide", "exact"]


class StudySettings(BaseStudySettings):
    synthetic: SizeSettings
    real: SizeSettings
