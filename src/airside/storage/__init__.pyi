from .record import RunContext as RunContext
from .tables import ChunkedTable as ChunkedTable
from .tables import Table as Table
from .tables import spooled as spooled
from .tables import write_table as write_table
