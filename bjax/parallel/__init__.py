"""Where independent pieces of work run: in threads, in processes, or on a Dask cluster."""

from bjax.parallel.cores import map_in_threads, thread_count
from bjax.parallel.mapping import map_anywhere

__all__ = ["map_anywhere", "map_in_threads", "thread_count"]
