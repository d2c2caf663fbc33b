"""The key `sweep` of config.yaml."""

from collections.abc import Iterator

from pydantic import PositiveInt

from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.settings import BaseStudySettings


class StudySettings(BaseStudySettings):
    n_features: tuple[PositiveInt, ...]
    train_rows: tuple[PositiveInt, ...]
    screen_each_size: bool

    def variations(self, config: PaperSettings) -> Iterator[PaperSettings]:
        if self.n_features:
            widest = {"n_features": max(self.n_features)}
            yield config.changed({"datasets": dict.fromkeys(config.selected, widest)})
