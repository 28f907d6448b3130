"""A frozen masked model reads the rows that the ranker is unsure of, and a head reranks them."""
