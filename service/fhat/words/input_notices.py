"""The notices on how the input was read, and on what else it may mean."""

TEMPLATES = {
    "all_flagged": (
        "Every score reaches the default threshold, so all are flagged, and recall is 1 by construction. If "
        "a score is the confidence in the predicted class, send that class as {option.decisions}, with "
        "{option.score_of:decision}. If it is the probability of a positive, say so with "
        "{option.threshold:0.5}."
    ),
    "all_flagged.baseline": (
        "Every score of the baseline reaches the default threshold. If a score is the confidence in the "
        "predicted class, send that class as the baseline's decisions. Otherwise send its threshold as "
        "{option.baseline_threshold}."
    ),
    "all_flagged.margins": (
        "Every score reaches the default threshold, so all are flagged, and recall is 1 by construction. On "
        "this scale that default is 0. Send the model's own as {option.threshold}, even if it is 0."
    ),
    "baseline_incomplete": (
        "The baseline's decisions are empty in {count:,} rows. If those were lost, as in a merge, a worse "
        "model would seem better. Fill them in, with a no where the baseline gave no answer."
    ),
    "baseline_incomplete.classes": (
        "The baseline's decisions are empty in {count:,} rows. If those were lost, as in a merge, a worse "
        "model would seem better. Fill them in, with the word invalid where the baseline gave no answer, "
        "and name the true classes in {option.classes}."
    ),
    "baseline_threshold_assumed": (
        "The model is cut at {threshold:g}, and the baseline at the default, {default:g}. Send the "
        "threshold that production uses as {option.baseline_threshold}, even if it is the default."
    ),
    "baseline_threshold_assumed.searched": (
        "The model's threshold is tuned, and the baseline is cut at the default. Send the threshold that "
        "production uses as {option.baseline_threshold}, even if it is the default."
    ),
    "categories_exclusive": (
        "Each item is of just one of these categories, and their `accuracy` counts every right no. For the "
        "share of right items, give the scores a column per class. To keep the yes-or-no accuracy, set "
        "{option.task:multilabel}."
    ),
    "class_mix_assumed": (
        "The other classes are taken to be mixed in production as they are in this set, which may have been "
        "balanced among them too. Give each class its own {option.prevalence}."
    ),
    "classes_unmatched": (
        "Only the decisions name {only_decided!l}, and only the labels name {only_labelled!l}. If those are "
        "the same classes, spell them alike."
    ),
    "classes_unmatched.baseline_strays": (
        "For most items of the class {name!r} the baseline says {words!l}, which is no class. If that is "
        "its name for the class, spell it as the labels do. If those are failed answers, leave them empty."
    ),
    "classes_unmatched.decided": (
        "Only the decisions name {only_decided!l}, and each counts as a category. Name the true classes in "
        "{option.classes}. Any other answer then counts only as a miss, and in `invalid_rate`."
    ),
    "classes_unmatched.no_answer": (
        "The decisions and the labels both have {name!r}, which is taken as a class. Name all the classes "
        "in {option.classes}: with this one if it is a class, and without it if it stands for no answer."
    ),
    "classes_unmatched.spellings": (
        "The decisions and the labels both have {names!l}, which are taken as one class. Name all the "
        "classes in {option.classes}: with both of these if they are two, and otherwise with one."
    ),
    "classes_unmatched.planned": (
        "Each of the model's answers is taken as a class, and gets labels: {names!l}. If some are failed "
        "answers, name the true classes in {option.classes}."
    ),
    "classes_unmatched.strays": (
        "The labels say only {labelled!l}, and the decisions also {strays!l}, so each is taken as a class. "
        "To judge one against all else, name it as {option.positive}. Or name the true classes in "
        "{option.classes}. Any other answer is then a miss."
    ),
    "classes_unmatched.synonym": (
        "The {whose} calls most items of the class {name!r} {word!r}, which the labels hardly ever do. If "
        "those are one class, give them one name. If they are two, name all the classes in "
        "{option.classes}."
    ),
    "column_unused": (
        "The column {name!r} is not used. If it is the {role}, set {option.columns:{role}={name}}. {effect} "
        "If it is not, set {option.columns:{role}=}."
    ),
    "column_unused.judge": (
        "The column {name!r} is not used. If it is the judge, set {option.columns:judge={name}}. It then "
        "guides the labelling, and is never believed."
    ),
    "column_unused.judge_elsewhere": (
        "The column {name!r} is not used. If it is the judge, move it to the table of scores, and set "
        "{option.columns:judge={name}}. It then guides the labelling, and is never believed."
    ),
    "column_unused.repeats": "Items repeat by {column!r}. {advice}",
    "counts_labelled": (
        "A labelled row with a count above 1 is taken as that many items, each of which got this label. If "
        "so, say {option.labels_per:item}. If each row was labelled once, say {option.labels_per:row}."
    ),
    "decisions_invalid": (
        "Decisions that are empty: {count:,}. Each counts as flagging nothing. `invalid_rate` is their share."
    ),
    "decisions_invalid.lucky": (
        "An invalid decision is taken as a no, which on a negative is right only by luck. So no verdict on "
        "accuracy or the like may depend on them. To count each as wrong, name the yes and the no in "
        "{option.classes}, and leave out {option.positive}."
    ),
    "decisions_invalid.lucky.several": (
        "An invalid decision is taken as a no, which is right only by luck for the categories that the item "
        "is not in. So no verdict on accuracy or the like may depend on them. Where the model means no, "
        "write 0 or, in a list of classes, `none`."
    ),
    "decisions_invalid.stray": (
        "Decisions that are empty or none of the classes: {count:,}, such as {words!l}. Each counts as a "
        "miss of the true class. `invalid_rate` is their share."
    ),
    "decisions_unused": (
        "The column {name!r} looks like a model's own decisions, and differs from the default threshold's "
        "in {rows:,} rows. To judge those, set {option.columns:{role}={column}}. To judge the scores, set "
        "{field!o:{threshold:g}}."
    ),
    "decisions_unused.top_class": (
        "The column {name!r} looks like a model's own decisions, and differs from the highest score's class "
        "in {rows:,} rows. To judge those, set {option.columns:{role}={column}}. To judge the scores, set "
        "{option.columns:decision=}."
    ),
    "threshold_unused.elsewhere": (
        "The column {name!r} of {table} suggests that the model does not cut its scores at {threshold:g}. "
        "Give its {option.threshold}, also if that is {threshold:g}."
    ),
    "threshold_unused.other_class": (
        "The column {name!r} of {table} suggests that the model does not take the highest score's class. "
        "Add that column to the scores, and set {option.columns:decision={name}}. If it does take that "
        "class, set {option.columns:decision=}."
    ),
    "threshold_unused.several": (
        "The column {name!r} is not used, and the scores are cut at {threshold:g}. Give each category its "
        "threshold under {option.categories}, send the decisions, or set {field!o:{threshold:g}}."
    ),
    "threshold_unused": (
        "The column {name!r} is not used, and the scores are cut at {threshold:g}. Set {field!o:{value}} to "
        "judge the model at that column's value, or {field!o:{threshold:g}}."
    ),
    "training_rows": (
        "The column {name!r} seems to mark rows that the model was trained on, which flatter it. Send only "
        "the others. If it has learnt from none of these rows, set {option.columns:held_out=}."
    ),
    "labels_may_be_decisions": (
        "The column {label!r} agrees with the model in every row, so it may be the model's own answer. If "
        "{name!r} is the truth, set {option.columns:label={name}}. If not, set "
        "{option.columns:label={label}}."
    ),
    "effect_of_cluster": "Items with one value then belong together.",
    "effect_of_count": "Each row then stands for that many items.",
    "effect_of_weight": "Each item then counts by its weight.",
    "errors_cluster": "Errors cluster by {column!r}. {advice}",
    "items_ignored": "Items with the label {label!r} are left out: {count:,.0f}.",
    "items_ignored.calibrator": (
        "The items with {option.ignore_label} are left out, but later batches may have their like. If those "
        "have none, remove these rows and leave out that option."
    ),
    "items_ignored.in_doubt": (
        "The items with {option.ignore_label} are taken to have been drawn like the other labelled ones. If "
        "so, say {option.ignored_items:drawn}. If they were marked in all the rows before the draw, say "
        "{option.ignored_items:padding}."
    ),
    "items_ignored.sample": (
        "Items with the label {label!r} are left out: {count:,.0f}. So are the unlabelled items like them, "
        "by their estimated share."
    ),
    "items_ignored.unknown": (
        "Items with the label {label!r} count as skipped, since the batch may have their like: "
        "{count:,.0f}. If it has none, remove their rows for narrower bounds."
    ),
    "items_ignored.weightless": "Rows of weight 0 are left out: {count:,}.",
    "joined_by_task_number": (
        "The id in {table!r} may be Label Studio's own number for the task. Unless that is the item's id "
        "too, all is wrong. Its JSON export keeps the ids that the tasks came with."
    ),
    "joined_in_order": (
        "The rows of {table!r} were matched to the scores' in order, since there are no ids. If either "
        "table was sorted or shuffled, all is wrong: give both an id column."
    ),
    "labels_blank": (
        "A few labels are blank, and their items are taken as not drawn. If chance alone left them out, say "
        "so with {option.blank_labels:not_drawn}. If nobody could judge them, label them or say "
        "{option.blank_labels:skip}, since those tend to be the model's errors."
    ),
    "names_merged": (
        "Under {by!r}, {others!l} count as {kept!l}, which differ only in spelling. If they are slices of "
        "their own, give them other names, and otherwise spell them alike."
    ),
    "not_multiclass": (
        "An item's probabilities sum to {total:.2f} on average, not 1. If it may have several classes or "
        "none, set {option.task:multilabel}. If its highest score decides, say so with "
        "{option.task:multiclass}."
    ),
    "option_unused.explain": (
        "No weak spot was searched for. That takes labels that were drawn at random or by a plan, since any "
        "others may only show how they were picked."
    ),
    "raters_differ": (
        "The raters differ on {count:,} item{count!p}: {ids!l}. Each counts as a skip, which widens the "
        "bounds. Take a second look, without the scores, and give the result in a further table of "
        "{option.labels} that names no raters. Do not delete these rows or leave them blank: they are the "
        "hard cases."
    ),
    "raters_voted": (
        "The raters differ on {count:,} item{count!p}: {ids!l}. The truth is then their vote, so the bounds "
        "do not cover its mistakes. A tie is a skip. Take a second look, without the scores, and give the "
        "result in a further table of {option.labels} that names no raters. Do not delete these rows or "
        "leave them blank: they are the hard cases."
    ),
    "rows_unrelated": (
        "The labels bear no relation to the model's output, as if they were of other items. Give {table!r} "
        "the items' ids. If its rows do match, set {option.columns:id={column}}."
    ),
    "rows_unrelated.baseline": (
        "Some or all of the baseline's rows seem to be of other items, which would misjudge it. Match them "
        "by ids that the items had before any sort. If they do match, as those of a weak baseline may, set "
        "{option.baseline_same_order}."
    ),
    "score_of_assumed": (
        "Even the unflagged items score 0.5 or more. If a score is the confidence in the predicted class, "
        "set {option.score_of:decision}. If it is the probability of a positive, say so with "
        "{option.score_of:positive}."
    ),
    "score_of_assumed.baseline": (
        "Even the baseline's unflagged items score 0.5 or more. If a score is the confidence in the "
        "predicted class, send both models' decisions and confidences with {option.score_of:decision}. If "
        "it is the probability of a positive, say so with {option.score_of:positive}."
    ),
    "scores_clipped": (
        "Some of {name!o} lie up to {rounding} beyond 0 or 1. They are taken as rounded, and clipped."
    ),
    "scores_spread": (
        "Only the predicted class has a probability, so the rest is spread evenly over the others. Without "
        "labels, a class's recall and F1 rest on that too."
    ),
    "slices_of_numbers": (
        "{by!r} has {distinct:,} different numbers, and each is a slice of its own. For bands of about a "
        "third of the items each, set {option.by:{bands}}."
    ),
    "use_cluster": (
        "If the items came in groups by it, as a user's or a document's do, set "
        "{option.columns:cluster={column}}. If they were drawn one by one, set {option.columns:cluster=}."
    ),
    "use_cluster.coarser": (
        "Bounds that take the clusters as independent may be too narrow for new values of it. To allow for "
        "that, set {option.columns:cluster={column}}. If the values of {named!r} were drawn one by one, "
        "remove {column!r}."
    ),
    "weights_exact": (
        "With {option.scope:batch} the weighted values are those of these very rows, and exact. If a weight "
        "is how many items a reviewed one stands for, ask with {option.scope:future}. If it is only how "
        "much the item matters, say so with {option.labels_per:item}."
    ),
}
