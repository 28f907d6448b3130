"""Work that spans many runs: sweeps, ablations, listings, comparisons and ensembles."""
