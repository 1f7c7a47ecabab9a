"""Whether simulated alignments can be told from real ones."""
