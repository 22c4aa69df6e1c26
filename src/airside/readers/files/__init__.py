"""Files as bytes: archives, compression, copies, and where each came from."""
