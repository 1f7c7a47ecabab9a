"""Substitution models, for likelihood and simulation alike."""
