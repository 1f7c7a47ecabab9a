"""Frozen, array-backed data types. No input or output."""
