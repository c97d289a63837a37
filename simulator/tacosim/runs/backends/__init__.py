"""Playing a plan's batches on threads, processes or a Dask cluster."""
