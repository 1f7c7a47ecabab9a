"""Evolutionary sparse learning: the genes and sites that support a clade or a trait."""
