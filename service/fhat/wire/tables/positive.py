"""The option `positive` either picks the class to judge, or is the word for yes. It is never both."""

from collections.abc import Sequence
from dataclasses import replace

from fhat.wire.answers import OTHER, is_no, is_yes
from fhat.wire.errors import InputError
from fhat.wire.names import Finder, name_key
from fhat.wire.tables.items import Items
from fhat.wire.tables.sheet import Sheet
from fhat.words import say


def _by_class(sheet: Sheet) -> list[int]:
    """Return the columns that say yes or no to one class each."""
    return [at for role in ("label", "decision", "baseline_decision") for at in sheet.family(role).values()]


def _words_for_yes_and_no(sheet: Sheet) -> set[str]:
    """Return the words in those columns, and in the labels of a table with a row per item and class."""
    label = None if sheet.find("category") is None else sheet.find("label")
    columns = _by_class(sheet) if label is None else [label]
    return set().union(*map(sheet.words_in, columns))


def _has_labels(sheet: Sheet) -> bool:
    columns = [at for at in (sheet.find("label"), *sheet.family("label").values()) if at is not None]
    return any(sheet.words_in(at, as_lists=True) for at in columns)


def _picks_a_class(word: str, names: Sequence[str], sheets: Sequence[Sheet]) -> bool:
    """Tell whether the word is meant as one of a multilabel model's classes, though it may be none."""
    is_class = Finder(names).find(word) is not None
    if is_yes(word) or is_no(word):
        if is_class and any(map(_by_class, sheets)):
            raise InputError("/positive", say("positive_unclear.class", name=word))
        return is_class
    if any(_words_for_yes_and_no(sheet) & {name_key(word), OTHER} for sheet in sheets):
        return False
    return is_class or any(map(_has_labels, sheets))  # Labels that are yet to come may have the word.


def pick_class(batch: Items, sheets: Sequence[Sheet], is_multilabel: bool) -> None:
    """Give the batch its `positive` class, if the option means one. The sheets then take the usual words."""
    word, names = batch.sheet.layout.positive, batch.classes or batch.names
    if word is None:
        return
    if batch.classes or (is_multilabel and len(names) > 1 and _picks_a_class(word, names, sheets)):
        at = Finder(names).find(word)
        batch.positive = word if at is None else names[at]
        # Another system of a matrix may answer with just that word and its opposite.
        for sheet in (sheet for sheet in (batch.sheet, *sheets) if is_multilabel or _by_class(sheet)):
            sheet.vocabulary = replace(sheet.vocabulary, positive=None)
