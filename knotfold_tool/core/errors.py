"""The error and the warning that are shown to users."""


class InputError(ValueError):
    """A file, sequence or option is invalid. The message is one line and names the cause."""


class InputWarning(UserWarning):
    """Part of the input was ignored. The message is one line and names the cause."""


def quote_text(text: str, limit: int = 60) -> str:
    """Return the ``repr`` of ``text``, truncated to ``limit`` characters, for use in a message."""
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")
