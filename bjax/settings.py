"""Settings whose type annotations are their checks."""

from __future__ import annotations

from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from bjax.errors import InputError

# A million steps or trees is days of work; more is a slip of the hand.
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
ShareUnderOne = Annotated[float, Meta(ge=0, lt=1)]


class Checked:
    """The base of a frozen dataclass whose fields must fit their annotations.

    Values become plain Python ones, which JSON can hold. Where a tuple is wanted, one value
    stands for a tuple of one, and None for an empty one. A misfit raises InputError.
    """

    def __post_init__(self) -> None:
        for name, hint in get_type_hints(type(self), include_extras=True).items():
            given = getattr(self, name)
            value = _plain(given)
            if get_origin(hint) is tuple and not isinstance(value, list):
                value = [] if value is None else [value]
            try:
                object.__setattr__(self, name, msgspec.convert(value, hint))
            except msgspec.ValidationError as error:
                choices = get_origin(hint) is Literal and f"Use {', '.join(get_args(hint))}"
                raise InputError(f"The setting {name} is {given!r}. {choices or error}.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
