from .api import assess_shear as assess_shear
from .api import estimate_edr as estimate_edr
from .api import estimate_profiles as estimate_profiles
from .measuring.sweep import measure_sweep as measure_sweep
from .model import TurbulenceModel as TurbulenceModel
from .settings import TurbulenceSettings as TurbulenceSettings
