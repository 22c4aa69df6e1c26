from .landings.model import LandingModel as LandingModel
from .landings.tables import predict_landings as predict_landings
from .model import TrajectoryModel as TrajectoryModel
from .paths import PathModel as PathModel
from .settings import TrajectorySettings as TrajectorySettings
from .tables import predict_paths as predict_paths
from .tables import predict_trajectories as predict_trajectories
