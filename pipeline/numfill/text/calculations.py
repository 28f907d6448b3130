"""NumHG's calculation language, such as `Round(Paraphrase(29,800,K),0)`."""

import regex

_OPERATOR = regex.compile(
    r"\b(Copy|Trans|Paraphrase|Round|SRound|Add|Subtract|Multiply|Divide|Span)\s*\("
)


def operators_in(calculation: str) -> list[str]:
    """Each operator used, once, outermost first."""
    return list(dict.fromkeys(_OPERATOR.findall(calculation)))
