"""The one error that users are meant to read."""

import errno
import re
from collections.abc import Iterable
from difflib import get_close_matches
from tempfile import gettempdir

SCRATCH_PREFIX = "airside-inputs-"


class AirsideError(ValueError):
    """A fault in the user's input or parameters. The message says where it is and what to do."""

    def __str__(self) -> str:
        return without_scratch(super().__str__())


def missing_input(key: str) -> AirsideError:
    return AirsideError(
        f"'{key}' is missing. Once any input is your own, no sample stands in for the others: "
        f"add {key}=FILE_OR_FOLDER to --params."
    )


def without_scratch(text: str) -> str:
    """Users know a file as flights.zip/day.csv, and not by the temporary folder into which it was unpacked."""
    return re.sub(rf"{re.escape(gettempdir())}[/\\]{SCRATCH_PREFIX}\w+[/\\]\d+[/\\]", "", text)


def nearest(name: object, valid: Iterable[object]) -> str:
    """The valid name that is spelt most like `name`."""
    return get_close_matches(str(name).lower(), [str(each) for each in valid], n=1, cutoff=0)[0]


def users_fault(error: BaseException | None) -> str | None:
    """Kedro wraps what datasets raise, so the cause is sought down the chain."""
    while error is not None:
        if isinstance(error, AirsideError):
            return str(error)
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            return (
                "No space left on device. Earlier results are unchanged. "
                f"Make room for `out`, and for temporary files in {gettempdir()} (set by TMPDIR)."
            )
        if isinstance(error, OSError) and error.strerror:
            return f"{error.filename or 'A file'}: {error.strerror}. Earlier results are unchanged."
        if isinstance(error, MemoryError):
            return "The machine ran out of memory. docs/scale.md says what bounds it. Earlier results are unchanged."
        error = error.__cause__
    return None
