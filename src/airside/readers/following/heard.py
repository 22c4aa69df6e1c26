"""SBS sends position, velocity and callsign apart, so new lines must be read together with some earlier ones."""

from itertools import islice
from pathlib import Path

_ADDRESS, _LATITUDE, _LONGITUDE = 4, 14, 15
_CARRIED = (10, 12, 13, 16, 17)  # callsign, ground speed, track, vertical rate, squawk
_MOST_AIRCRAFT = 20_000
_LOOK_BACK_BYTES = 2**24


class LastHeard:
    """Each aircraft's last message with each value. The reader decides whether that is still fresh."""

    def __init__(self) -> None:
        self._messages: dict[bytes, dict[int, bytes]] = {}

    def recall(self, path: Path, offset: int) -> None:
        """Take up a log in its middle."""
        with path.open("rb") as file:
            start = file.seek(max(offset - _LOOK_BACK_BYTES, 0))
            self.before(file.read(offset - start))

    def before(self, text: bytes) -> bytes:
        """The lines to put above these, without their positions. These are then remembered in turn."""
        earlier: dict[bytes, dict[int, bytes]] = {}
        for line in text.split(b"\n"):
            stamp, mark, message = line.partition(b"MSG,")
            cells = [stamp + mark[:-1], *message.split(b",")]
            if len(cells) <= max(_CARRIED) or mark in message:
                continue
            if (address := cells[_ADDRESS]) not in earlier:
                earlier[address] = self._messages.pop(address, {})
                self._messages[address] = dict(earlier[address])
            if said := [field for field in _CARRIED if cells[field].strip()]:
                cells[_LATITUDE] = cells[_LONGITUDE] = b""
                self._messages[address] |= dict.fromkeys(said, b",".join(cells) + b"\n")
        for address in list(islice(self._messages, max(len(self._messages) - _MOST_AIRCRAFT, 0))):
            del self._messages[address]
        return b"".join(line for messages in earlier.values() for line in dict.fromkeys(messages.values()))
