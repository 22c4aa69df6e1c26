from .places import airports as airports
