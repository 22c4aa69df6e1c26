from .api import augment as augment
from .ctgan.sampler import Ctgan as Ctgan
from .samplers.cgan import ConditionalGan as ConditionalGan
from .samplers.original_ctgan import OriginalCtgan as OriginalCtgan
from .samplers.repetition import Repetition as Repetition
from .samplers.smote import Smote as Smote
from .settings import TableAugmentation as TableAugmentation
from .tables.choice import Choice as Choice
