"""How far a PCA or MDS of genotypes, and each sample's place in it, can be trusted."""
