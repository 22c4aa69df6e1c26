from .augment import augment_table as augment_table
from .cgan import ConditionalGan as ConditionalGan
from .quality import moment_errors as moment_errors
from .smote import Smote as Smote
