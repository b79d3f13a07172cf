"""The wording of failures that come from other libraries."""


def describe(error: BaseException) -> str:
    """A library's complaint as one short line, to quote inside an InputError."""
    text = " ".join(str(error).split()) or type(error).__name__
    return text if len(text) <= 160 else text[:157] + "..."
