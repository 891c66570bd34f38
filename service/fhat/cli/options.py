"""The help of every option, and the commands that have it.

Values stay text here, and `wire.requests` gives them their types. The help may not wait for that module
to load, so a test holds the two together.
"""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import click

BATCH = ("estimate", "gate", "plan", "calibrate", "matrix")
_TABLES, _TREND = (*BATCH, "backtest"), ("trend",)
EVERY = _TABLES + _TREND
FORMATS = ("text", "json", "markdown", "junit", "html")


@dataclass(frozen=True)
class Option:
    """One line of the help."""

    name: str
    value: str | None
    """What to call its value, or the choices with | between them, in brackets if they are examples. None for
    a switch."""
    help: str
    commands: tuple[str, ...] = BATCH
    is_field: bool = True
    """It goes into the request as it is. The others are the command's own business."""

    @property
    def flag(self) -> str:
        """As it is typed."""
        return "--" + self.name.replace("_", "-")

    def parameter(self) -> click.Option:
        """All may be repeated, so that a repeat is refused or merged, and never silently wins."""
        shape: dict[str, Any] = {"multiple": True, "metavar": self.value}
        if self.value is None:
            shape = {"is_flag": True}
        elif "|" in self.value and not self.value.startswith("["):
            shape = {"multiple": True, "type": click.Choice(self.value.split("|"), case_sensitive=False)}
        return click.Option([self.flag, self.name], help=self.help, **shape)


_own = partial(Option, is_field=False)
_GATE, _PLAN, _CALIBRATE, _MATRIX = ("gate",), ("plan",), ("calibrate",), ("matrix",)
_MEASURING = ("estimate", "gate", "plan")
_RECORDING, _OR_TREND = ("estimate", "gate"), BATCH + _TREND
_LIMITING = _GATE + _PLAN + _TREND
_METHODS = "auto|isotonic|platt|beta|simple|simple_mixed|committee|committee_mixed"

# fmt: off
SECTIONS: dict[str, list[Option]] = {
    "The question": [
        Option("require", "METRIC=MIN,...", "Minimums, such as f1=0.8,precision=0.9.",
               _GATE + _PLAN + _TREND),
        Option("at_most", "METRIC=MAX,...", "Maximums, such as fpr=0.01.", _GATE + _PLAN + _TREND),
        Option("max_drop", "METRIC=DROP,...", "How much worse than --baseline it may be.", _GATE + _PLAN),
        Option("metrics", "NAME,...", "Further metrics to report, such as fpr,mcc,roc_auc.",
               _MEASURING + _TREND),
        Option("error_costs", "KIND=COST,...",
               "For the metric cost: false_positive=2,false_negative=50.", _MEASURING + _MATRIX + _TREND),
        Option("trust", "labels|reference|scores",
               "The weakest basis that may decide.  [default: labels]", _GATE + _MATRIX),
        Option("over", "each|micro|macro|weighted", "What the limits apply to.  [default: each]", _GATE),
        Option("min_categories", "N", "Pass when at least this many categories do.", _GATE),
        Option("costs", "KIND=COST,...", "Such as bad_deploy=5,missed_deploy=1.", _GATE),
        Option("budget", "N", "Labels per category.  [default: proposed]", _PLAN),
        Option("target", "[f1|precision|recall|METRIC]",
               "The metric to estimate well, in place of --require.  [default: f1]", _PLAN),
        Option("stopping", "fixed|anytime",
               "One look at the end, or any number.  [default: anytime with --require]", _PLAN),
        Option("items_per_label", "X", "Keep the list within X times --budget items.  [default: 3]", _PLAN),
        Option("seed", "N", "Draw other items.  [default: from the scores]", _PLAN),
        Option("method", _METHODS, "The last four learn from --training.  [default: auto]", _CALIBRATE),
        Option("fit", "newton|smoothed", "How they learn from --training.  [default: newton]", _CALIBRATE),
        Option("precision_levels", "P,...", "[default: 1.0 down to 0.0 by 0.1]", _MATRIX),
        Option("recall_levels", "R,...", "[default: 0.1 up to 1.0 by 0.1]", _MATRIX),
        Option("min_precision", "P",
               "Advise the threshold with most recall at this.  [default: 0.8]", _MATRIX),
        Option("max_fpr", "P", "Also advise the threshold with most recall at this.", _MATRIX),
        Option("min", "X",
               "The minimum at which a model would have shipped.  [default: 0.75]", ("backtest",)),
        Option("min_levels", "X,...", "Further minimums, for each method's loss curve.", ("backtest",)),
        Option("scope", "future|batch", "Items like these, or these very items.  [default: future]",
               _OR_TREND),
        Option("confidence", "X", "[default: 0.95]", _OR_TREND),
        _own("policy", "FILE", "The policy file. Options override it.  [default: fhat.toml, if there]",
             _OR_TREND),
        _own("no_policy", None, "Do not read fhat.toml.", _OR_TREND),
    ],
    "The slices": [
        Option("by", "COLUMN,...",
               "Slice by these columns. language+region crosses two, and age:30:45 makes bands."),
        Option("slice_require", "METRIC=MIN,...",
               "Minimums for each slice, in place of all the whole's limits; '' for none.", _LIMITING),
        Option("slice_at_most", "METRIC=MAX,...", "Maximums for each slice, likewise.", _LIMITING),
        Option("max_gap", "METRIC=GAP,...", "How far apart a column's slices may be.", _GATE + _PLAN),
        Option("min_slice_items", "N", "Smaller slices are only shown.  [default: 0]", _GATE + _PLAN),
    ],
    "The evidence": [
        _own("labels", "FILE", "Labels, joined by id, such as a filled-in work list. May be repeated."),
        Option("raters", "unanimous|majority",
               "Where an item's raters differ: a skip, or their vote.  [default: unanimous]"),
        _own("plan", "FILE", "The plan that chose the labelled items."),
        Option("sampling", "random|stratified|weighted|selected|by_class",
               "How they were chosen, without a plan."),
        Option("prevalence", "SHARE",
               "With by_class: positives in production, as 0.02, 0.01,0.03 or cat=0.1,dog=0.9."),
        Option("blank_labels", "not_drawn|skip", "What a few empty labels mean.  [default: both must agree]"),
        Option("labels_per", "item|row",
               "With counts or weights: what got a label.  [default: both must agree]"),
        Option("max_cluster_items", "N", "The largest cluster to allow for.  [default: the largest seen]"),
        Option("judge_threshold", "X", "The judge's least grade for a yes.  [default: over the middle]"),
        _own("reference", "FILE", "A labelled random sample of other items, such as a test set."),
        Option("reference_sampling", "random|by_class", "How those were drawn.  [default: random]"),
        Option("reference_prevalence", "SHARE", "Like --prevalence, for a reference drawn by class."),
        _own("calibrator", "FILE", "What `fhat calibrate --save` wrote."),
        Option("adjust_prevalence", None, "Correct for a changed share of positives."),
        _own("baseline", "FILE", "The production model's scores of the same items."),
        Option("baseline_threshold", "X", "The production model's threshold."),
        Option("baseline_same_order", None, "Its rows match the items, however little it agrees with them."),
        _own("plan_scores", "FILE", "The scores that --plan was drawn on, if they were another model's."),
        _own("training", "FILE", "The model's training set, with its scores and labels."),
    ],
    "The scores": [
        Option("threshold", "X", "Flag an item when score >= X.  [default: 0.5, or 0 on the other scales]"),
        Option("scale", "probability|logit|margin", "What the scores are.  [default: probability]"),
        Option("score_of", "positive|decision",
               "decision: a score is the confidence in the predicted class.  [default: positive]"),
        Option("float32", None, "Compare with the threshold as 32-bit floats."),
        Option("columns", "ROLE=NAME,...",
               "Columns with other names, such as score=prob,label=truth.", _TABLES),
        Option("classes", "NAME,...", "The columns of a table with a score per class."),
        Option("task", "multiclass|multilabel", "For a score per class.  [default: multiclass]"),
        Option("positive", "LABEL", "The label that means yes, such as spam."),
        Option("ignore_label", "LABEL", "Leave out the rows with this label, such as -100."),
        Option("encoding", "NAME", "Such as cp1251.  [default: UTF-8, UTF-16 or Windows-1252]", EVERY),
    ],
    "Time": [
        _own("record", "FILE", "Add the batch's record to this file, for `fhat trend`.", _RECORDING),
        Option("time", "TIME", "When the batch was scored: 2026-01-31T14:00:00Z, or a date.", _RECORDING),
        Option("batch_id", "ID", "Records with one id count once.  [default: a fingerprint]", _RECORDING),
        Option("include_record", None, "Add the record to the JSON.", _RECORDING),
        Option("period", "LENGTH", "The step of the series, such as 6h.  [default: 1d]", _TREND),
        Option("window", "LENGTH", "How far back the pooled estimate reaches.  [default: all]", _TREND),
        Option("false_alarm_every", "LENGTH", "The least mean time between those.  [default: 365d]", _TREND),
        Option("stale_after", "LENGTH", "How old the newest audit may be.  [default: 7d]", _TREND),
        Option("as_of", "TIME", "The present.  [default: the newest record's time]", _TREND),
    ],
    "The output": [
        _own("work_list", "FILE",
             "The items to label: .csv, .xlsx, or .json for Label Studio.  [default: labels.csv]", _PLAN),
        _own("save", "FILE", "Where to write the plan.  [default: plan.json]", _PLAN),
        _own("save", "FILE", "Write the calibrator to this file.", _CALIBRATE),
        _own("show", "COLUMN,...", "What labellers see.  [default: all but the model's output]", _PLAN),
        _own("dry_run", None, "Show the cost, and write neither file.", _PLAN),
        _own("format", "|".join(FORMATS), "What to print.  [default: text]", EVERY),
        _own("report", "[FORMAT=]FILE",
             "Also write a .html, .md, .xml, .json or .txt report. May be repeated.", EVERY),
        Option("bins", "N", "Bins of the reliability table.  [default: 10]"),
        Option("include_matrix", None, "Add the P&R matrix.", ("estimate", "gate")),
        Option("include_probabilities", None, "Add each item's probability to the JSON.", _CALIBRATE),
        Option("model", "NAME", "Names the model in reports and in the service's /metrics.", _OR_TREND),
        Option("stage", "NAME", "For /metrics, such as production or candidate.", _OR_TREND),
        _own("verbose", None, "Print every table and note, as a report file has them.", EVERY),
        _own("quiet", None, "No progress and no notes on standard error.", EVERY),
    ],
    "A service": [
        _own("url", "URL", "Ask this service. FHAT_API_TOKEN holds its token.  [default: in process]", EVERY),
        _own("timeout", "SECONDS", "Its longest silence.  [default: 300]", EVERY),
        _own("retries", "N", "Further tries when it is busy or unreachable.  [default: 3]", EVERY),
    ],
}
# fmt: on


@cache
def options_of(command: str) -> dict[str, Option]:
    """The command's options by name, in the order of its help."""
    return {each.name: each for section in SECTIONS.values() for each in section if command in each.commands}
