"""English words for numbers."""

from fractions import Fraction

from numfill.quantities.typography import any_of

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")

SMALL = {word: value for value, word in enumerate(_SMALL.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS, start=2)}
ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINALS.split(), start=1)} | {
    word[:-1] + "ieth": value for word, value in TENS.items()
}
DENOMINATORS = {"half": 2, "quarter": 4} | {word: n for word, n in ORDINALS.items() if n >= 3}

ONE_TO_NINE = any_of(word for word, value in SMALL.items() if 0 < value < 10)

LAKH, CRORE = 10**5, 10**7
# The letters of NumHG's `Paraphrase`.
SCALE_LETTERS = {"K": 10**3, "M": 10**6, "B": 10**9, "T": 10**12}
SCALE_WORDS = {
    "thousand": 10**3,
    "lakh": LAKH,
    "million": 10**6,
    "crore": CRORE,
    "billion": 10**9,
    "trillion": 10**12,
}
WORD_OF_SCALE = {scale: word for word, scale in SCALE_WORDS.items()}
SCALE_ABBREVIATIONS = {
    word: value
    for value, words in {
        LAKH: "lac",
        10**6: "mn mln mil mio",
        CRORE: "cr",
        10**9: "bn bln bil",
        10**12: "tn trn tln trln tril",
    }.items()
    for word in words.split()
}
# These are also units or labels, so the words around them decide: `£5m`, but `the 100m final`.
SHORT_SCALES = {"k": 10**3, "l": LAKH, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}

# These multiply a number before them: two dozen, half a century.
GROUPS = {
    "dozen": 12,
    "fortnight": 2,
    "fortnights": 2,
    "decade": 10,
    "decades": 10,
    "century": 100,
    "centuries": 100,
    "millennium": 1000,
    "millennia": 1000,
}
UNIT_OF_GROUP = {
    word: "week" if word.startswith("fortnight") else "year" for word in GROUPS if word != "dozen"
}
# Words that stand for a number without naming it.
IMPLIED = {
    word: value
    for value, words in {
        1: "single once lone sole top",
        2: "pair couple couples duo both twin twins",
        3: "trio triplets",
        4: "quartet quadruplets",
        5: "quintet quintuplets",
        6: "sextuplets",
        8: "octuplets",
        100: "centennial centenary",
    }.items()
    for word in words.split()
}
# Words that stand for so many times another number.
MULTIPLES = {
    word: Fraction(value)
    for value, words in {
        "1/2": "halve halves halved halving",
        "2": "twice double doubles doubled doubling",
        "3": "thrice triple triples tripled tripling treble trebles trebled",
        "4": "quadruple quadruples quadrupled",
    }.items()
    for word in words.split()
}
# The least that each of these means.
VAGUE = {"dozens": 12, "hundreds": 100, "thousands": 10**3, "millions": 10**6}
VAGUE |= {"billions": 10**9, "trillions": 10**12}
IRREGULAR_PLURALS = ("people", "children", "men", "women", "staff", "police", "cattle", "sheep")
# A number after one of these is part of a name.
BRANDS = ("covid", "apollo", "boeing", "airbus", "iphone", "playstation", "xbox", "ftse", "s&p")
MONTHS = {
    name: number
    for number, name in enumerate(
        ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"), 1
    )
}
# A month's name in lower case, whole or shortened.
MONTH_PATTERN = (
    r"(?:(?:january|february|march|april|may|june|july|august|september|october|november|december)\b"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
)
