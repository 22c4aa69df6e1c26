from .scan_picture import ScanPicture as ScanPicture
from .scans import LiveScans as LiveScans
from .traffic.api import KEYS as KEYS
from .traffic.api import LiveTraffic as LiveTraffic
from .traffic.picture import Picture as Picture
