"""What the parameters say about the times of one input."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    """It settles what a file leaves open. With no `timezone`, times that carry no zone are UTC."""

    timezone: str | None = None
    day_first: bool | None = None
    input: str = "flights"
    day_first_key: str = "ingest.day_first"
    years: tuple[int, int] = (1990, 2100)  # a time outside them is a slip
    heeds_headings: bool = True

    @property
    def timezone_key(self) -> str:
        return f"timezones.{self.input}"
