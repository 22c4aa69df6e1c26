from .tables import ChunkedTable as ChunkedTable
from .tables import Table as Table
from .tables import spooled as spooled
