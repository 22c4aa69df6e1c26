from .api import attribute_periods as attribute_periods
from .api import find_holdings as find_holdings
from .api import measure_arrivals as measure_arrivals
from .causes.model import CauseModel as CauseModel
from .detection.search import detect_holdings as detect_holdings
from .settings import HoldingSettings as HoldingSettings
