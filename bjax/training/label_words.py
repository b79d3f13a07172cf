"""The kinds of fault that a label's words state beyond mistake."""

from __future__ import annotations

import re

from bjax.machine.faults import (
    BEARING_FAULT,
    CAGE,
    FAULTS,
    INNER,
    NORMAL,
    OTHER,
    OUTER,
    ROLLING_ELEMENT,
)

_DAMAGE = r"fault[ys]?|defect(ive|s)?|damaged?|fail(ed|ing|ure)|broken|bad|worn|wear|crack(ed)?"
_DAMAGE += r"|spall(ed|ing)?|pitt(ed|ing)"

# These say nothing of health, though a word of theirs would on its own.
_IDLE_PHRASES = r"(ball|roller|rolling( element)?)(?= bearing| mill)|(no|normal) (load|speed)"
# These mean the same beside any other word, as in "kiln 3 outer race".
_PLAIN = {
    NORMAL: rf"healthy|undamaged|faultless|(no|non|not|without) ?({_DAMAGE})|({_DAMAGE}) ?free",
    INNER: r"inner ?(race(way)?|ring)|bpfi",
    OUTER: r"outer ?(race(way)?|ring)|bpfo",
    ROLLING_ELEMENT: r"rolling ?elements?|bsf",
    CAGE: r"ftf",
}
# These have other uses ("poor health", "ball valve"), so they count only among known words.
_SHORT = {
    NORMAL: r"normal|health|good|ok|baseline|intact",
    INNER: r"inner|irf?",
    OUTER: r"outer|orf?",
    ROLLING_ELEMENT: r"balls?|rollers?|bf",
    CAGE: r"cage|retainer",
    OTHER: r"(un|im)balanced?|misalign(ed|ment)|bent shaft|looseness|cavitation",
}
_NEUTRAL = (
    r"bearings?|pump|motor|fan|mill|machine|state|condition|class|data|run|test|and|with"
    r"|drive|end|de|fe|nde|load|speed|rpm|hz|hp|mm|um|mils?"
)
_DEGREE = r"light|slight|mild|minor|small|medium|moderate|heavy|severe|large|early"
# Any of these may turn the rest round, or say that it is not known.
_DOUBT = (
    r"no|not|non|nicht|pas|without|un|never|less|almost|nearly|semi|partly|poor|was|once"
    r"|maybe|possibl[ey]|probabl[ey]|suspect(ed)?|unknown|unsure|to|vs|versus|but"
)


def kinds_in_words(label: str) -> list[str]:
    """The kinds that `label` names, such as [`outer`] for `OR007@6`; none if there is any doubt."""
    if re.match(
        r"B0\d\d(?!\d)", label
    ):  # CWRU's ball faults, by size. B12 may be a bearing's name.
        return [ROLLING_ELEMENT]
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)))
    # Between two words, only capitals among small letters are the outer race.
    conjunction = r"(?<= )or(?= )" if re.search("[a-z]", words) else r"(?<= )OR(?= )"
    words, alternatives = re.subn(conjunction, "and", words)
    rest = _without(_IDLE_PHRASES, words.casefold())
    plain, rest = _take(_PLAIN, rest)
    short, rest = _take(_SHORT, rest)
    all_known = not _without(f"{_NEUTRAL}|{_DEGREE}|{_DAMAGE}", rest).strip()
    named = plain | short
    if "?" in label or _holds(_DOUBT, rest) or not (all_known or (plain and short <= plain)):
        return []
    if alternatives and named != {OTHER}:
        return []
    if NORMAL in named:
        return [NORMAL] if len(named) == 1 and not _holds(f"{_DAMAGE}|{_DEGREE}", rest) else []
    if places := [fault for fault in FAULTS if fault in named]:
        return places
    if _holds("bearings?", rest) and _holds(_DAMAGE, rest):
        return [BEARING_FAULT]
    return [OTHER] if named and not _holds("bearings?", rest) else []


def _without(pattern: str, words: str) -> str:
    return re.sub(rf"\b(?:{pattern})\b", "", words)


def _holds(pattern: str, words: str) -> bool:
    return _without(pattern, words) != words


def _take(patterns: dict[str, str], words: str) -> tuple[set[str], str]:
    """The kinds whose patterns are among `words`, and the words that are left."""
    kinds = {kind for kind, pattern in patterns.items() if _holds(pattern, words)}
    return kinds, _without("|".join(patterns.values()), words)
