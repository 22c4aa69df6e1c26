from .traffic.api import KEYS as KEYS
from .traffic.api import LiveTraffic as LiveTraffic
from .traffic.picture import Picture as Picture
