"""Where the configuration that ships with Airside lies."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries conf/ inside the package; a checkout has it beside src/.
PACKAGED_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
