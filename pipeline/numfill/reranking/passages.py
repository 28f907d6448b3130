"""What the frozen model reads for one row: the headline, then the words around its candidates."""

from dataclasses import dataclass

from tokenizers import Tokenizer

from numfill.corpora.records import BLANK, Headline, Shortlist
from numfill.models.excerpts import excerpt, scored_offsets, with_restatements

# Of a very long headline or a summary, this share of the tokens is kept on each side of the blank.
_HEADLINE_SHARE = 0.2


@dataclass(frozen=True)
class Passage:
    ids: list[int]
    mask_index: int
    # The number of tokens before the excerpt.
    headline_length: int
    # For each derivation, the token indices of each of its mentions. One that was cut has none.
    mentions: list[list[range]]


class PassageWriter:
    def __init__(self, tokenizer_json: str, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self._start, self._mask, self._end = self.tokenizer.encode("<mask>").ids
        # From here on, a `<mask>` or `</s>` in the user's text is read as plain text.
        self.tokenizer.encode_special_tokens = True

    def passage(self, row: Headline, shortlist: Shortlist) -> Passage:
        before, _, after = row.masked_headline.partition(BLANK)
        side = int(self._max_tokens * _HEADLINE_SHARE)
        # The mask stands for the space before it too, as in pretraining.
        ids = [self._start, *self.ids(before.rstrip())[-side:], self._mask]
        mask_index = len(ids) - 1
        ids += [*self.ids(after.rstrip())[:side], *self.ids("\n")]

        likeliest_first = [*shortlist.candidates, *shortlist.derivations]
        news, moved = with_restatements(row.news, likeliest_first)
        derivations = moved[len(shortlist.candidates) :]
        budget = self._max_tokens - len(ids) - 1
        kept = excerpt(news, scored_offsets(moved), budget, self._count_tokens)
        encoded = self.tokenizer.encode(kept.text, add_special_tokens=False)
        offsets = encoded.offsets[:budget]

        def tokens_of(start: int, end: int) -> range:
            left, right = kept.span_of(start, end) or (0, 0)
            inside = [i for i, (a, b) in enumerate(offsets, len(ids)) if a < right and left < b]
            return range(inside[0], inside[-1] + 1) if inside else range(0)

        mentions = [[tokens_of(*span) for span in each.evidence] for each in derivations]
        return Passage([*ids, *encoded.ids[:budget], self._end], mask_index, len(ids), mentions)

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def _count_tokens(self, texts: list[str]) -> list[int]:
        return [len(self.ids(text)) for text in texts]
