"""Wirelearn beside its alternatives. Run one as `python -m benchmarks.NAME`."""
