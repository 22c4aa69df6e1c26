from .page import Chapter as Chapter
from .page import Report as Report
from .record import run_record as run_record
