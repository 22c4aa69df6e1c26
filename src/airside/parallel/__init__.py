"""Work on partitions and blocks of rows, on several cores or on Dask, and its progress."""
