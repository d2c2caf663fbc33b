"""What the studies' keys in config.yaml have in common."""

from collections.abc import Iterable

from randfeat._settings import Settings
from randfeat._studies.paper.config import PaperSettings


class BaseStudySettings(Settings):
    """A study's key in config.yaml."""

    def check(self, config: PaperSettings) -> None:
        """Raise a ValueError if these settings do not fit the rest of the config."""

    def variations(self, config: PaperSettings) -> Iterable[PaperSettings]:
        """The changed configs that the study runs, so that they are checked before any job."""
        return ()
