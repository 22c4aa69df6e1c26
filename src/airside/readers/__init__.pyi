from .pilot_reports import read_pilot_reports as read_pilot_reports
from .scans.files import read_rays as read_rays
from .scans.rays import NotAScan as NotAScan
from .scans.rays import Rays as Rays
from .scans.sweeps import split_sweeps as split_sweeps
from .site import Site as Site
from .site import read_site as read_site
from .sources import InputFiles as InputFiles
