"""A heading's name, and what stands in brackets after it: a unit, a zone or a remark."""

import re

_OPENING = re.compile(r"[(\[（【]")  # the last two as a Chinese or Japanese keyboard types them


def split_heading(heading: str) -> tuple[str, str]:
    """`altitude` and `baro m` of `altitude (baro) [m]`."""
    name, *rest = _OPENING.split(heading)
    return name.strip(), " ".join(re.sub(r"[)\]）】]", " ", " ".join(rest)).split())
