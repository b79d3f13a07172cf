"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says what, where and the mend."""
