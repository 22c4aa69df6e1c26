from .memo import Memo as Memo
from .memo import joined as joined
from .tables import Chunk as Chunk
from .tables import ChunkedTable as ChunkedTable
from .tables import Table as Table
from .tables import loading as loading
from .tables import spooled as spooled
