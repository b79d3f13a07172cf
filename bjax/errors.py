"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says what, where and the mend.

    It names a parameter in backticks, as `fs` or `split="time"`. The command line shows its own
    flag in that place, in warnings and reasons too.
    """


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that a terminal does not obey them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
