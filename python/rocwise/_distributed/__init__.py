"""The implementation of `rocwise.dask`. Importing it needs Dask."""
