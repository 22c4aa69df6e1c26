from .record import RunContext as RunContext
from .tables import ChunkedTable as ChunkedTable
from .tables import Table as Table
