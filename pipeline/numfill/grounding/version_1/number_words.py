"""The words for numbers that version 1 knows."""

from fractions import Fraction

from numfill.text.number_words import IMPLIED, ORDINALS, SCALE_LETTERS, SMALL, TENS

__all__ = ["IMPLIED", "ORDINALS", "SCALE_LETTERS", "SMALL", "TENS"]

DENOMINATORS = {"half": 2, "quarter": 4} | {w: n for w, n in ORDINALS.items() if 3 <= n <= 10}
FRACTION_SIGNS = {
    "½": Fraction(1, 2),
    "⅓": Fraction(1, 3),
    "⅔": Fraction(2, 3),
    "¼": Fraction(1, 4),
    "¾": Fraction(3, 4),
}

SCALE_WORDS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALE_ABBREVIATIONS = {"mn": 10**6, "mil": 10**6, "bn": 10**9, "bil": 10**9, "tn": 10**12}

# These multiply a number before them: two dozen, half a century.
GROUPS = {
    "dozen": 12,
    "decade": 10,
    "decades": 10,
    "century": 100,
    "centuries": 100,
    "millennium": 1000,
    "millennia": 1000,
}
