"""Which classes a model has where nothing names them: those that appear in its decisions and its labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.types import Notice
from fhat.wire.answers import BLANK, IGNORED, NO_ANSWER, first_list, is_mark, is_no, is_number, is_yes, key_of
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.column import Column
from fhat.wire.names import first_spellings, name_key, spelt_two_ways, tidy
from fhat.wire.requests import EstimateRequest, JudgingRequest
from fhat.wire.vocabulary import Vocabulary
from fhat.words import say


@dataclass(frozen=True)
class Answers:
    """The columns in which a model and its labellers name classes."""

    vocabulary: Vocabulary
    decisions: Sequence[Column]
    """The columns of decisions: first the model's own, and then a baseline's or a reference's."""
    labels: Sequence[Column]
    as_lists: bool
    planned: Collection[str] = ()
    """The categories of a stored plan. It must draw the same items, so they stay as it has them."""

    def _spellings(self, columns: Sequence[Column]) -> list[str]:
        return [name for column in columns for name in self.vocabulary.spellings(column, self.as_lists)]

    @cached_property
    def _decided(self) -> list[str]:
        return self._spellings(self.decisions)

    @cached_property
    def _labelled(self) -> list[str]:
        return self._spellings(self.labels)

    def are_yes_or_no(self) -> bool:
        """Tell whether the model answers one question with yes or no, and perhaps with stray words.

        Only a label for every item, or a plan for one question, shows that those words are no classes.
        """
        decisions, vocabulary = self.decisions[0], self.vocabulary
        if vocabulary.are_yes_or_no(decisions) or list(self.planned) == ["default"]:
            return True
        said = vocabulary.said(decisions)
        strays = [word for word in said if not (is_yes(word) or is_no(word))]
        if self.planned or not any(map(is_yes, said)) or any(map(is_number, strays)):
            return False
        usual = Vocabulary(vocabulary.limits, ignore_label=vocabulary.ignore_label)
        if not all(map(usual.are_yes_or_no, self.labels)) or not is_yes(vocabulary.positive or "yes"):
            return False
        labelled = sum(int(np.count_nonzero(usual.binary(column) != BLANK)) for column in self.labels)
        return labelled >= len(decisions)

    def _unanswering(self) -> list[str]:
        """Return the words such as NA that the decisions and the labels both have, and so may be a class."""
        labelled = set(map(name_key, self._labelled))
        unjudged = self.vocabulary.unjudged
        shared = (name for name in self._decided if name_key(name) in labelled - {"", "skip"})
        return [
            name for name in shared if name_key(name) in NO_ANSWER and unjudged[name_key(name)] != IGNORED
        ]

    def classes(self) -> list[str]:
        """Return all the classes that appear, each in its first spelling."""
        # A negative number that is never a decision mostly marks the rows to leave out, and gets an error.
        labelled = (name for name in self._labelled if not is_mark(name))
        spellings = [*self._decided, *labelled]
        unjudged = self.vocabulary.unjudged
        present = set(spellings)
        planned = [name for name in self.planned if tidy(name) in present]
        names = [
            *planned,
            *self._unanswering(),
            *(name for name in spellings if name_key(name) not in unjudged),
        ]
        classes = sorted({*planned, *first_spellings(names).values()})
        if (several := first_list(classes)) is not None and several not in planned:
            key = "class_of_several.lists" if self.as_lists else "class_of_several"
            raise self.decisions[0].error(say(key, name=several))
        return classes

    def doubts(self) -> list[Notice]:
        """Return the notices on names that may have been taken for too many classes, or for too few."""
        found = []
        if twice := spelt_two_ways(self._decided, self._labelled):
            found.append(Notice.of("classes_unmatched.spellings", names=twice))
        if words := self._unanswering():
            found.append(Notice.of("classes_unmatched.no_answer", name=words[0]))
        return found


def are_tables_read(request: BatchRequest) -> bool:
    """Tell whether the request was made of a table of scores, which has settled its classes."""
    return request.input is not None and any(table.part == "scores" for table in request.input.tables)


def answers_of(request: BatchRequest, vocabulary: Vocabulary) -> Answers | None:
    """Return the columns that name the classes of a request, if it has classes and does not name them."""
    has_scores = request.scores is not None or request.probabilities is not None
    if request.classes is not None or request.decisions is None or are_tables_read(request):
        return None
    if request.task == "binary" or (has_scores and request.score_of != "decision"):
        return None
    parts = (request, request.baseline, request.reference)
    answers = Answers(
        vocabulary,
        [part.decisions for part in parts if part and part.decisions is not None],
        [part.labels.column for part in (request, request.reference) if part and part.labels],
        request.task == "multilabel",
        request.plan.by_name if request.plan else (),
    )
    said = vocabulary.said(request.decisions, answers.as_lists)
    are_bits = all(key_of(word) in ("0", "1", "false", "true", "") for word in said)
    has_fractions = any(is_number(word) and not key_of(word).lstrip("-").isdecimal() for word in said)
    if request.task is not None:
        return answers
    if are_bits or has_fractions:
        return None
    return answers if _speaks_of_classes(request) or not answers.are_yes_or_no() else None


def _speaks_of_classes(request: BatchRequest) -> bool:
    """Tell whether the request's settings take its yes and its no as two classes."""
    is_planned = request.plan is not None and "default" not in request.plan.by_name
    is_averaged = getattr(request, "over", "each") != "each" or getattr(request, "min_categories", None)
    return bool(
        is_planned
        or is_averaged
        or request.categories
        or request.positive
        or isinstance(request.prevalence, dict)
    )


def without_others_answers(request: BatchRequest, classes: tuple[Category, ...]) -> tuple[Category, ...]:
    """Return the classes that appear, less the names that only a baseline or another candidate gives.

    With a label for every item, such a name is that model's wrong answer. This one has nothing to show on it.
    """

    def is_own(category: Category) -> bool:
        is_asked = category.require or category.at_most or category.reference or category.calibrator
        appears = category.flagged.any() or (category.labels.value == 1).any()
        return bool(is_asked or appears or not category.fully_labelled)

    # A plan and a matrix's systems need the same classes each time.
    if request.plan or not isinstance(request, EstimateRequest | JudgingRequest):
        return classes
    own = tuple(filter(is_own, classes))
    return own if len(own) > 1 else classes
