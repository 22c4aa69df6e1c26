from .alerts.finding import find_alerts as find_alerts
from .alerts.finding import find_events as find_events
from .losses.finding import find_loss_rates as find_loss_rates
from .losses.finding import find_losses as find_losses
from .model import ConflictModel as ConflictModel
from .rvm.classifier import RelevanceVectorClassifier as RelevanceVectorClassifier
from .settings import ConflictSettings as ConflictSettings
