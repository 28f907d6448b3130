"""Show the ranker what NumHG's folds lack: second numbers, other styles, and rare kinds of answer.

Every draw is seeded by the row's own text, so it does not depend on the order of the rows.
"""
