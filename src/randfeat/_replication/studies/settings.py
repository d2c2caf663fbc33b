"""The base class of the settings that each study reads from config.yaml."""

from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._settings import Settings


class BaseStudySettings(Settings):
    """The validated settings of one study, found under the study's name in config.yaml."""

    def check(self, config: ProtocolSettings) -> None:
        """Raise a ValueError if these settings conflict with the rest of the configuration.

        An example is the name of a data set that `config` does not define. By default nothing is
        checked.
        """
