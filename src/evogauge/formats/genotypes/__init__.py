"""Genotype formats."""
