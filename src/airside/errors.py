"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class AirsideError(ValueError):
    """A fault in the user's input or parameters. The message says where it is and what to do."""


def nearest(name: object, valid: Iterable[object]) -> str:
    """The valid name that is spelt most like `name`."""
    return get_close_matches(str(name).lower(), [str(each) for each in valid], n=1, cutoff=0)[0]
