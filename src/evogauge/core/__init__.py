"""Errors, seeds, provenance, atomic output, executors and the kernel decorator."""
