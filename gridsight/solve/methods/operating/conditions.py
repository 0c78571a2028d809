"""The rows that an order speaks of. A condition that it spells out cannot be left out of the program."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gridsight.solve.methods.operating.mentions import Mention, Order, Type
from gridsight.solve.methods.operating.patterns import (
    call,
    exactly,
    filled,
    listed,
    literals,
    maybe,
    one_of,
    quoted,
    strings,
)

MISSING = r"missing|empty|blanks?|nulls?|nan|n/?a|incomplete|gaps?|(?:with|ha(?:ve|s)) no|without"
AVERAGE = r"average|mean"
HIGHEST = r"highest|largest|biggest|greatest|max(?:imum)?|most|latest|top|best|oldest|newest"
LOWEST = r"lowest|smallest|least|min(?:imum)?|fewest|earliest|cheapest|worst|bottom|youngest|oldest"
#: What stands after one of these words is written into the table, and chooses no row.
INTRODUCES_VALUE = r"to|with|as|should|must|into|called|named|titled|label+ed|=|else|otherwise|says?|saying"
STARTS_CONDITION = "where|if|when|whenever|whose|whether"

_NOT = r"(?:not|no|never|\w+n['’]t)"
_THAN = r"(?: \w+){0,4}? than"
_MORE = rf"(?:more|greater|higher|larger|bigger|later){_THAN}|over(?! time)|above|exceed(?:s|ing)?|after"
_LESS = rf"(?:less|fewer|lower|smaller|earlier|cheaper){_THAN}|under|below|before"
_COMPARISON = re.compile(
    rf"(?i)(?<!\w)(?P<no>{_NOT} (?:be )?)?(?:(?P<same>equal to or )?(?:(?P<more>{_MORE})|(?P<less>{_LESS})"
    r"|(?P<either>\w+er than))(?P<too> or equal(?: to)?)?|(?P<least>at least|since)"
    r"|(?P<most>at most|up to|until)|(?P<between>between|(?:with)?in the range))(?!\w)|(?P<sign>[<>]=?|!=)"
)
_AFTERWARDS = re.compile(
    r"(?i)\W*(?:or|and) (?:(more|over|above|higher|later|up)|less|fewer|under|below|lower)\b"
)
_OPPOSITE = {">": "<=", "<": ">=", ">=": "<", "<=": ">"}
_LINKING = re.compile(
    r"(?i)(?:\W+(?:columns?|values?|field|is|are|was|has|have|does|not|equals?|to|of|that|which|falls|lies))*\W*"
)
_FEW_COLUMNS = 6
_EQUALS = rf"is|are|was|equals?(?: to)?|==?|{_NOT}"
_CONTAINS = r"contain\w*|includ\w+|mention\w*|with the word|has the word"
_EXCLUDES = rf"{_NOT}(?: equal| in| from)?(?: to)?|except(?: for)?|other than|apart from|excluding|but"


@dataclass
class Conditions:
    """With `writes`, the order also puts values into the table, so not all that it names is a condition."""

    order: Order
    writes: bool = False
    #: What a condition has used up.
    used: set[Mention] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.required = [test for test in [*self._comparisons(), *self._equalities()] if test]

    def rows(self) -> str:
        """Every way to choose rows that meets all of the conditions."""
        if names := one_of(self._names()):
            return names
        optional = one_of(self._possible_tests())
        if self.required:
            more = maybe(filled(".and_where(@)", optional))
            both = filled("rows_where(@)@", listed(self.required, ").and_where("), more)
            either = filled("rows_where(@)", listed(self.required, ") | rows_where("))
            has_or = len(self.required) > 1 and self.order.says(r"or(?! equal| more| less)")
            return either if has_or else both
        tests = filled("rows_where(@)@", optional, maybe(filled(".and_where(@)", optional)))
        return one_of([tests, *self._by_place()])

    @property
    def is_stated(self) -> bool:
        return bool(self.required or any(self._names()) or any(self._by_place()))

    def _comparisons(self) -> Iterator[str]:
        order = self.order
        for found in _COMPARISON.finditer(order.own_words):
            later = [m for m in order.mentions if m.start >= found.end() and m not in self.used]
            gap = order.text[found.end() : later[0].start if later else None]
            bounds = [m for m in later[:2] if m.kind in ("number", "date") or self._is_date(m)]
            if found["between"] and len(bounds) == 2:
                yield from (
                    self._test([test], bound, found.start())
                    for test, bound in zip((">=", "<="), bounds, strict=True)
                )
            elif found["between"]:
                continue
            elif re.match(rf"(?i)\W*(?:\w+ ){{0,3}}(?:{AVERAGE})", gap):
                tests = strings(_tests(found))
                yield one_of(
                    listed([strings([name]), tests, call("average", strings([name]))])
                    for name in self._compared(found.start(), found.end(), ["number"])
                )
            elif later and later[0] in bounds and len(gap.split()) < 3:
                yield self._test(_tests(found), later[0], found.start())
        for number in order.of("number"):
            if number not in self.used and (found := _AFTERWARDS.match(order.text, number.end)):
                yield self._test([">=" if found[1] else "<="], number, number.start)

    def _equalities(self) -> Iterator[str]:
        order = self.order
        for mention in order.of("number", "date"):
            is_tested = not self.writes or re.search(
                rf"(?i)\b(?:{STARTS_CONDITION})\b", order.text[: mention.start]
            )
            if is_tested and mention not in self.used and order.follows(mention, _EQUALS):
                yield self._test(
                    ["!=" if order.follows(mention, _EXCLUDES) else "=="], mention, mention.start
                )
        cells = [m for m in order.of("cell") if m.is_sure and m not in self.used and not self._is_value(m)]
        for mention in [
            *cells,
            *(m for m in order.of("words") if order.follows(m, f"{_EQUALS}|{_CONTAINS}")),
        ]:
            # Two names from one column cannot both hold, and are left to `rows_named`.
            if self._is_excluded(mention) or len({m.text for m in cells if m.columns == mention.columns}) < 2:
                self.used.add(mention)
                yield self._text_test(mention)

    def _test(self, tests: list[str], bound: Mention, start: int) -> str:
        """`start` is where the words of the test begin."""
        self.used.add(bound)
        order, is_number = self.order, bound.kind == "number"
        types: list[Type] = ["number" if is_number else "date"]
        types += ["date"] * bool(re.fullmatch(r"(?:19|20)\d\d", bound.text))
        value = literals(order.numbers(bound)) if is_number else strings([bound.text])
        return listed([strings(self._compared(start, bound.start, types)), strings(tests), value])

    def _compared(self, start: int, end: int, types: list[Type]) -> list[str]:
        """The column that stands in or right before the test. If there is none, the model chooses."""
        order = self.order
        for mention in [m for m in order.of("column") if m.end <= end][-1:]:
            if _LINKING.fullmatch(order.text[mention.end : start]) and not order.is_subject(mention):
                return list(mention.columns)
        every = [name for name, kind in order.types.items() if kind in types]
        return (every if len(every) <= _FEW_COLUMNS else order.named_or_all(*types)) or order.named_or_all()

    def _text_test(self, mention: Mention) -> str:
        order = self.order
        test = "contains" if order.follows(mention, _CONTAINS) else "=="
        test = "!=" if self._is_excluded(mention) else test
        named = order.named("text", "date")
        holding = [name for name in mention.columns if name in named] or mention.columns
        subject = [m for m in order.of("column") if m.end <= mention.start][-1:] if test == "contains" else []
        columns = (subject[0].columns if subject else ()) or holding or order.named_or_all("text")
        return listed([strings(columns), strings([test]), strings([mention.text])])

    def _possible_tests(self) -> Iterator[str]:
        order = self.order
        for mention in order.mentions:
            if mention in self.used or (self._is_value(mention) and not order.says("add")):
                continue
            if mention.kind == "cell":
                yield self._text_test(mention)
            elif mention.kind in ("number", "date") and not self._is_amount(mention):
                value = (
                    literals(order.numbers(mention)) if mention.kind == "number" else strings([mention.text])
                )
                yield listed([strings(order.named_or_all()), strings(["=="]), value])
        for word, test in (("negative", "<"), ("positive", ">")):
            if order.says(word):
                yield listed([strings(order.named_or_all("number")), strings([test]), exactly("0")])

    def _names(self) -> Iterator[str]:
        """Several names of one column, or names that the table lacks, which must not end in all rows."""
        order = self.order
        free = [m for m in order.of("cell", "words") if m.is_sure and m not in self.used]
        names = [
            m.text for m in free if not self._is_value(m) and (m.kind == "cell" or order.follows(m, "of|for"))
        ]
        rows = call("rows_named", listed(strings([name]) for name in dict.fromkeys(names)))
        yield filled("@.and_where(@)", rows, listed(self.required, ").and_where(")) if self.required else rows

    def _by_place(self) -> Iterator[str]:
        order = self.order
        named, amounts = order.named(), strings(order.named_or_all("number", "date"))
        counts = literals(n for m in order.of("number") if m.text.isalnum() for n in order.numbers(m))
        if order.says(r"out of|no|without") and not self.writes:
            yield call("rows_where", strings(order.named("number")), strings(["=="]), exactly("0"))
        if order.says(MISSING):
            yield call("rows_missing", one_of([strings(named), listed(strings([n]) for n in named)]) or '""')
        for words, one, many in (
            (HIGHEST, "row_with_highest", "top_rows"),
            (LOWEST, "row_with_lowest", "bottom_rows"),
        ):
            if order.says(words) and not (
                self.writes and order.says(rf"(?:to|with)(?: \w+){{0,3}} (?:{words})")
            ):
                yield call(many, counts, amounts) if counts and not self.writes else call(one, amounts)
        yield literals(
            f"{end}_row()" for end in ("first", "last") if order.says(rf"{end} (?:row|line|entry|record|one)")
        )
        places = [m for m in order.of("number") if order.follows(m, r"(?:row|line)s?(?: \d+,?)*(?: and)?")]
        yield call("rows_at", listed(literals(order.numbers(place)) for place in places))
        for found in _COMPARISON.finditer(order.own_words):
            sides = [[m for m in order.of("column") if m.end <= found.start()][-1:]]
            sides += [[m for m in order.of("column") if 0 <= m.start - found.end() <= 5]]
            if all(sides) and not found["between"]:
                left, right = (literals(f"df[{quoted(name)}]" for name in side[0].columns) for side in sides)
                yield filled("@ @ @", left, literals(_tests(found)), right)

    def _is_amount(self, number: Mention) -> bool:
        """What cells are changed by."""
        return "%" in number.text or self.order.follows(
            number, r"by|add(?:ing)?|subtract\w*|deduct\w*|plus|minus|times"
        )

    def _is_excluded(self, mention: Mention) -> bool:
        """The word "except" covers a whole list of names."""
        before = [m for m in self.order.of("cell", "words") if m.end <= mention.start][-1:]
        if before and re.fullmatch(r",? (?:and |n?or )?", self.order.text[before[0].end : mention.start]):
            return self._is_excluded(before[0])
        return self.order.follows(mention, _EXCLUDES)

    def _is_value(self, mention: Mention) -> bool:
        return (
            self.writes
            and self.order.follows(mention, INTRODUCES_VALUE)
            and not self.order.follows(mention, "equal to")
        )

    def _is_date(self, mention: Mention) -> bool:
        return mention.kind == "cell" and self.order.types[mention.columns[0]] == "date"


def _tests(found: re.Match[str]) -> list[str]:
    if found["sign"]:
        return [found["sign"]]
    tests = (
        [">"] if found["more"] or found["least"] else ["<"] if found["less"] or found["most"] else [">", "<"]
    )
    if found["same"] or found["too"] or found["least"] or found["most"]:
        tests = [f"{test}=" for test in tests]
    return [_OPPOSITE[test] for test in tests] if found["no"] else tests
