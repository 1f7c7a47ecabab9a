"""Bit-parallel Fitch parsimony."""
