"""What the studies' keys in config.yaml have in common."""

from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._settings import Settings


class BaseStudySettings(Settings):
    """A study's key in config.yaml."""

    def check(self, config: ProtocolSettings) -> None:
        """Raise a ValueError if these settings name something that the config lacks."""
