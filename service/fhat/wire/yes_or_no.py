"""Which words of a yes-or-no column mean yes, with `positive` or without."""

from collections.abc import Sequence
from typing import TypeAlias

from fhat.wire.answers import (
    BINARY,
    BITS,
    NO,
    OTHER,
    YES,
    is_number,
)
from fhat.wire.column import Column
from fhat.wire.names import closest, name_key, nearest
from fhat.words import Message, say

Meanings: TypeAlias = tuple[dict[str, int], Message]
"""The code of each word that a column may have, and the advice for any other word."""

_FAMILIES = (
    {"positive", "pos", "negative", "neg"},
    {"yes", "y", "no", "n", "ja", "nein", "oui", "non", "sí"},
    {"true", "t", "false", "f", "wahr", "falsch", "vrai", "faux", "verdadero", "falso"},
    {"1", "+1", "-1"},
)
"""Words that name the two classes of one question."""


def _are_class_names(answers: set[str], positive: str) -> bool:
    """Tell whether these words for yes and no are classes, of which `positive` names the no."""
    is_plainly_no = positive in BITS or (positive in NO and "-1" in answers)
    return is_plainly_no or any({positive, *answers} <= family for family in _FAMILIES)


def _may_be_a_class(answer: str, beside: str) -> bool:
    """Tell whether a column's one usual word may be a class beside the positive one, and not a yes to it."""
    if beside in (*NO, "-1"):
        return True
    return answer in ("true", "positive", "pos") or (answer == "1" and is_number(beside))


def _usual(column: Column, said: Sequence[str], usual: dict[str, int]) -> Meanings:
    """Return the usual meanings. Beside another word for no, -1 may as well mark rows to leave out."""
    zero = next((at for at, word in enumerate(said) if word in NO), None)
    if "-1" in said and usual["-1"] == 0 and zero is not None:
        words = column.words
        message = say("minus_one", word=words.values[zero], place=column.place(words.first_row(zero)))
        raise column.error(message, words.first_row(said.index("-1")))
    return usual, say("use_yes_or_no")


def _named(column: Column, said: Sequence[str], positive: str, unjudged: dict[str, int]) -> Meanings:
    """Return the meanings by which `positive` is the yes, and the first other word is the no."""
    yes = name_key(positive)
    others = [word for word in said if word not in (*unjudged, OTHER, yes)]
    if yes not in said and closest(positive, others) is not None:
        raise column.error(say("positive_unknown", name=positive, hint=nearest(positive, others)))
    noes = [word for word in others if word in NO] if yes in YES else []
    meanings = unjudged | dict.fromkeys([OTHER, *(noes or others[:1])], 0) | {yes: 1}
    return meanings, say("third_word", positive=positive, other=[*noes, *others, ""][0])


def meanings_in(
    column: Column, said: Sequence[str], positive: str | None, unjudged: dict[str, int]
) -> Meanings:
    """Return the meanings of a column's words, whose keys are `said`. `unjudged` has those of no answer."""
    usual = BINARY | {"-1": 0} | unjudged
    if positive is None:
        return _usual(column, said, usual)
    yes = name_key(positive)
    answers = set(said) - set(unjudged)
    if yes in BITS and answers <= set(BITS):
        return {word: int(bit == BITS[yes]) for word, bit in BITS.items()} | unjudged, say("use_yes_or_no")
    if yes in said or not answers <= set(usual):
        return _named(column, said, positive, unjudged)
    # The usual words mark the positive items, unless they are the other class's name.
    if yes not in YES and _are_class_names(answers, yes):
        return {word: 1 - usual[word] for word in answers} | unjudged, say("use_yes_or_no")
    if yes not in YES and len(answers) == 1 and _may_be_a_class(min(answers), yes):
        raise column.error(say("positive_unclear", name=positive, value=min(answers)))
    return _usual(column, said, usual)
