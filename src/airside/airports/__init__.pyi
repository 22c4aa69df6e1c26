from .movements import find_movements as find_movements
from .runways import runway_ends as runway_ends
