"""Files of aircraft positions in, one table of points out; layouts are data in conf/."""
