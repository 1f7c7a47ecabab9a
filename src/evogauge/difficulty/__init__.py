"""How hard an alignment is for tree inference."""
