"""Hands work to local processes or to a Dask cluster."""
