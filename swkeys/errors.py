"""The one error type that callers need to catch."""


class SwkeysError(Exception):
    """A fault the user can mend. The message names the cause and the fix, and holds no credential."""
