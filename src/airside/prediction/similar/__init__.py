"""Past flights that flew as an aircraft now does: the library, its search, and what is told of each."""
