from .page import Chapter as Chapter
from .page import Report as Report
