"""The one error that is the user's to fix."""


class InputError(ValueError):
    """A file, option or setting cannot be used; the message says why in one line."""
