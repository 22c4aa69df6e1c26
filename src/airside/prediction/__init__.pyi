from .model import TrajectoryModel as TrajectoryModel
from .paths import PathModel as PathModel
from .settings import TrajectorySettings as TrajectorySettings
from .tables import predict_trajectories as predict_trajectories
