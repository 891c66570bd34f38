"""The fields that say how a batch is read and was drawn. `requests` says how a field is declared."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from fhat.stats.data.category import Category
from fhat.stats.types import LARGEST_WHOLE, Sampling, Scale, Scope
from fhat.wire.errors import pointer
from fhat.wire.fields import Flag, Help, InPolicy
from fhat.wire.item_fields import CategoryFields
from fhat.wire.kinds import (
    ClassNames,
)
from fhat.wire.model import Model, Name, Prevalences
from fhat.wire.reading import SentInput
from fhat.wire.stored import StoredPlan

Task = Literal["multiclass", "multilabel", "binary"]
ScoreOf = Literal["positive", "decision"]
LabelsPer = Literal["item", "row"]
IgnoredItems = Literal["drawn", "padding"]
BlankLabels = Literal["not_drawn", "skip"]


class BatchRequest(CategoryFields):
    """One category at the top level, or several under `categories` or `classes`."""

    categories: dict[Name, CategoryFields] | None = None
    """By name. Beside `classes`, it may give a class its own threshold, calibrator or minimums."""
    classes: ClassNames | None = None
    """The names of the columns of `scores`. A label is then a class name, or a list of them."""
    task: Annotated[
        Task | None,
        InPolicy("For a table with a column per class, or with decisions."),
        Flag(Help.SCORES, "For a score per class, or for decisions.  [default: multiclass]"),
    ] = None
    """With `classes`, `multiclass`, the default, flags each item's highest score. Without them, `binary` says
    that a decision other than yes and no is invalid, and no class."""
    scale: Annotated[Scale, InPolicy("What the scores are."), Flag(Help.SCORES, "What the scores are.")] = (
        "probability"
    )
    """What the scores are. Never guessed. A margin is any ranking score."""
    score_of: Annotated[
        ScoreOf | None,
        InPolicy(),
        Flag(Help.SCORES, "decision: a score is the confidence in the predicted class."),
    ] = None
    """`decision`: a score is the model's confidence in the class under `decisions`, whichever that is.
    Left out, a score speaks for the `positive`, and is in doubt where it looks like a confidence."""
    positive: Annotated[
        Name | None,
        InPolicy('The label that means yes, such as "spam".'),
        Flag(Help.SCORES, "The label that means yes, such as spam.", "LABEL"),
    ] = None
    """With `classes`: judge only this one, against all the others."""
    ignore_label: Annotated[
        int | Name | None,
        InPolicy(),
        Flag(Help.SCORES, "Leave out the rows with this label, such as -100.", "LABEL"),
    ] = None
    """Items with this label, such as -100, are left out. In a sample, so are the unlabelled items like
    them."""
    ignored_items: Annotated[
        IgnoredItems | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "How a sample came by such rows.  [default: both must agree]"),
    ] = None
    """In a sample: whether the items with `ignore_label` were `drawn` like the other labelled ones, or are
    `padding` that was marked in all the rows. Unless it is given or plain, a verdict must hold for both."""
    blank_labels: Annotated[
        BlankLabels | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "What a few empty labels mean.  [default: both must agree]"),
    ] = None
    """What a few null labels among many mean: those items were `not_drawn`, or each is a `skip`. Unless it is
    given, a verdict must hold for both."""
    labels_per: Annotated[
        LabelsPer | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "With counts or weights: what got a label.  [default: both must agree]"),
    ] = None
    """With `counts` or `weights`: whether every `item` was labelled, or each `row` once for all that it
    stands for. Unless it is given or plain, a verdict must hold for both."""
    max_cluster_items: Annotated[
        Annotated[int, Field(ge=1, le=LARGEST_WHOLE)] | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "The largest cluster to allow for.  [default: the largest seen]", "N"),
    ] = None
    """The largest cluster that the verdict should allow for. Default: the largest seen."""
    float32: Annotated[bool, Flag(Help.SCORES, "Compare with the threshold as 32-bit floats.")] = False
    """The scores were 32-bit floats, so compare them with thresholds at that precision."""
    sampling: Annotated[
        Sampling | None,
        InPolicy("How the labelled items were chosen. Not used when there is a plan."),
        Flag(Help.EVIDENCE, "How they were chosen, without a plan."),
    ] = None
    """How the labelled items were chosen. Undeclared, partial labels count as `selected`."""
    prevalence: Annotated[
        Prevalences | None,
        InPolicy(),
        Flag(
            Help.EVIDENCE,
            "With by_class: positives in production, as 0.02, 0.01,0.03 or cat=0.1,dog=0.9.",
            "SHARE",
        ),
    ] = None  # type: ignore[assignment]
    """With `sampling: by_class`: the share of positives in production, or its least and its most. Or either,
    by category or class."""
    judge_threshold: Annotated[
        float | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "The judge's least grade for a yes.  [default: over the middle]", "X"),
    ] = None
    """The least grade of `judge` that means yes, for the figures on the judge. Default: 0.5 for grades from
    0 to 1, and otherwise the first over the middle of those that it gave."""
    plan: StoredPlan | None = None
    """The object that `/v1/plan` returned, unchanged, in place of `sampling`."""
    scope: Annotated[Scope, InPolicy(), Flag(Help.QUESTION, "Items like these, or these very items.")] = (
        "future"
    )
    """`future`: the items are a sample of what the model will meet. `batch`: these very items."""
    confidence: Annotated[
        float,
        Field(ge=0.5, le=0.9999),
        InPolicy(),
        Flag(Help.QUESTION, "One less the chance of a wrong verdict.", "X"),
    ] = 0.95
    adjust_prevalence: Annotated[bool, Flag(Help.EVIDENCE, "Correct for a changed share of positives.")] = (
        False
    )
    """Correct the `calibrated` estimate for a changed share of positives (Saerens's EM)."""
    bins: Annotated[int, Field(ge=1), Flag(Help.OUTPUT, "Bins of the reliability table.", "N")] = 10
    """Equal-width bins of `ece` and the reliability table."""
    model: Annotated[
        Name | None,
        InPolicy("Names the model in reports and in `/metrics`."),
        Flag(Help.OUTPUT, "Names the model in reports and in the service's /metrics.", "NAME"),
    ] = None
    """Names the model in `/metrics`, which shows only requests that have one."""
    stage: Annotated[
        Name | None, Flag(Help.OUTPUT, "For /metrics, such as production or candidate.", "NAME")
    ] = None
    """For `/metrics`. Default: `production` on estimate, `candidate` on gate."""
    input: SentInput | None = None
    """Filled in where the request is made from tables, and returned in the answer."""


Batched = TypeVar("Batched", bound=BatchRequest)


OF_ONE_MODEL = ("reference", "calibrator", "training", "members")
"""The fields that say what one model's scores mean, and so serve no other model."""


def holders_of(request: BatchRequest) -> dict[str, CategoryFields]:
    """Return the request and each of its categories, by their pointers."""
    of_categories = {
        pointer("categories", name): fields for name, fields in (request.categories or {}).items()
    }
    return {"": request, **of_categories}


def own_fields(request: BatchRequest, category: Category) -> CategoryFields:
    """Return the part of the request that holds the category's columns."""
    return request.categories[category.name] if request.categories and category.at else request


def sent_fields(part: Model) -> dict[str, Any]:
    """Return the fields that a request, or a part of one, was given. Its categories give theirs likewise."""
    sent = {name: getattr(part, name) for name in part.model_fields_set}
    if sent.get("categories"):
        sent["categories"] = {name: sent_fields(fields) for name, fields in sent["categories"].items()}
    return sent


def changed(request: Batched, changes: Mapping[str, Any]) -> Batched:
    """Return the request with these fields replaced. `categories` has changes to each category's fields."""
    fields = dict(changes)
    if changes.get("categories") is not None:
        fields["categories"] = dict(request.categories or {})
        for name, update in changes["categories"].items():
            fields["categories"][name] = (
                fields["categories"].get(name, CategoryFields()).model_copy(update=update)
            )
    return request.model_copy(update=fields)
