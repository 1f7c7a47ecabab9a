"""Parsimony, splits, distances and consensus trees."""
