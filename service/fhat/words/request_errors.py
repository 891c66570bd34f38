"""The errors in a request's fields, by whichever front end it came."""

TEMPLATES = {
    "all_ignored": "Every item has the label {label!r}, so none is left.",
    "average_misleads.balanced_accuracy": (
        "This would average each class against the rest, where most decisions are an easy no. For the usual "
        "balanced accuracy of several classes, send `recall` with {option.over:macro}."
    ),
    "average_misleads.cost": (
        "This would be the cost per item and class, which is far less than that per item. Each wrong item "
        "is one false positive and one false negative. So gate each class, or for the share that is right "
        "require `accuracy`."
    ),
    "average_misleads.mcc": (
        "This would average each class against the rest, which is not the MCC of several classes. Gate each "
        "class with {option.over:each}, or send `f1` with {option.over:macro}."
    ),
    "average_misleads.missed": (
        "This would be a share of all items and classes, which is far less than that of the items. For the "
        "share that is not missed, require `accuracy`."
    ),
    "baseline_empty": "Send the baseline's scores and {option.baseline_threshold}, or else its decisions.",
    "baseline_needed": (
        "{option.max_drop} needs the scores of the model in production. Send {option.baseline}."
    ),
    "baseline_needs_scores": "A drop in `{name}` needs the baseline's scores, and not just its decisions.",
    "baseline_scale": (
        "The baseline's scores don't look like the batch's scale, `{scale}`, whose default threshold would "
        "misjudge it. Send {option.baseline_threshold}, such as 0.5 for probabilities or 0 for margins."
    ),
    "beside_candidates": (
        "Beside `candidates`, `{field}` would be of no model. Move it into a candidate of its own."
    ),
    "beside_candidates.of_one": (
        "{field!o} belongs to one model, and cannot serve several candidates. Compare them on labels, or "
        "send one at a time with {option.tries}."
    ),
    "beside_candidates.of_systems": ("`{field}` belongs to one model. Give each of `systems` its own."),
    "by_class_and_batch": (
        "A set that was drawn by class speaks of production, with {option.scope:future}. For these very "
        "items, remove {option.sampling} and {option.prevalence}."
    ),
    "by_class_and_reference": (
        "Every item has a label, so a {option.reference} or a {option.calibrator} adds nothing. Remove it."
    ),
    "by_class_of_labels": (
        "One set of items cannot have been drawn by each of several labels. Name the one that it was "
        "balanced for as {option.positive}, or send each label's own set under {option.categories}."
    ),
    "by_class_of_labels.table": (
        "One set of items cannot have been drawn by each of several labels. Send each label's own rows, "
        "with a category column."
    ),
    "by_class_one_class": (
        "No item is a {missing}. A set that was drawn by class needs both. For that one class's rate, such "
        "as recall, say {option.sampling:random}."
    ),
    "by_class_one_class.named": (
        "No item is a {missing} of {name!r}. A set that was drawn by class needs both. For that one class's "
        "rate, such as recall, say {option.sampling:random}."
    ),
    "by_class_unlabelled": (
        "In a set that was drawn by class, every row has a label, 0 or 1, and none is skipped. To judge "
        "unlabelled items by such a set, send it as {option.reference}, with "
        "{option.reference_sampling:by_class}."
    ),
    "by_class_unlabelled.reference": (
        "This describes the batch's labels, and it has none. Send {option.reference_sampling} instead."
    ),
    "calibrator_and_reference": "Send {option.calibrator} or {option.reference}, not both.",
    "calibrator_decisions": (
        "Send {option.decisions} both when fitting a calibrator and when using it, or neither time."
    ),
    "calibrator_missing": "There is no calibrator for {absent!l}, only for {by_name!l}. Calibrate again.",
    "calibrator_per_category": "Each category needs its own. Send calibrate's whole answer.",
    "calibrator_per_class": "Send each class's calibrator as `categories.<class>.calibrator`.",
    "calibrator_scale": (
        "It was fitted on the scale `{scale}`, not `{sent}`. Set {option.scale}, or fit a new one."
    ),
    "candidates_differ": (
        "The candidates {first!r} and {name!r} do not have the same items in the category {category!r}. "
        "Score the same items with each."
    ),
    "cannot_drop": "The {metric} is the same for every model, so it cannot drop. Remove it.",
    "category_unsliced": (
        "Category {name!r} has no slices by {by!r}, so the limits on slices would leave it out. Send that "
        "column for it too."
    ),
    "chance_invalid": (
        "{value} cannot be its chance, which lies in [0, 1], and is above 0 for a labelled item."
    ),
    "class_not_drawn": "No item is of the class {absent!r}. Draw some of every class.",
    "class_twice": "{name!r} stands twice. Keep one.",
    "class_twice.spellings": "Two of these names are of one class. Keep one.",
    "class_unknown": "{value!r} is not a class. {hint} {advice}",
    "class_unknown.setting": "{name!r} is not one of {option.classes}. Correct it, or remove it.",
    "classes_invalid": "Send a different, non-empty name for each column. Multiclass needs two or more.",
    "binary_and_classes": "A yes-or-no model has no {option.classes}. Leave those out, or {option.task}.",
    "classes_needed": "{field!o} goes with {option.classes}. Name the columns of {option.scores} there.",
    "classes_needed.categories": (
        "A multiclass model needs a row per item, with a score for each class. Pivot the categories into "
        "columns, or leave {field!o} out to judge each by its own threshold."
    ),
    "cluster_missing": (
        "{value!r} stands for a missing value. Give an item that belongs to no cluster a name of its own, "
        "such as its id."
    ),
    "cluster_too_large": "A cluster here has {size:,.0f} items. Allow for at least that many.",
    "clusters_needed": "{option.max_cluster_items} needs {option.clusters}. Send both, or neither.",
    "costs_all_zero": "One of the two must cost something.",
    "count_zero": "{value:g} is too few: a row stands for at least one item. Leave out the empty ones.",
    "decisions_and_threshold": "Send {option.decisions} or {option.threshold}, not both.",
    "duration_invalid": "{sent!r} is no length of time. Send one such as 30m, 6h, 1d, 2w or 1y.",
    "entry_type": "{cause}. {remedy}",
    "entry_type.later": "An item from position {position} on is of the wrong kind. {remedy}",
    "explain_unused": (
        "Only {route.estimate} and {route.gate} search for weak spots. Leave `explain` out here."
    ),
    "field_outside_category": (
        "With {option.categories}, {field!o} stands inside each category. Move it there."
    ),
    "grade_too_large": "{value} is no grade. Send 0 or 1, a grade, a probability, or null.",
    "id_twice": (
        "The id {id!r} is also that of {place}. If they are one item, scored more than once, they are not "
        "independent: send those names as `clusters` instead, or for a table set "
        "{option.columns:cluster=id}. Otherwise give each its own."
    ),
    "id_twice.joined": "The id {id!r} is a duplicate of {place}{within}. Keep one row for it.",
    "id_twice.labels": (
        "The id {id!r} is a duplicate of {place}{within}. Keep one row for it. If the rows are several "
        "raters', name their column with {option.columns:rater={rater}}."
    ),
    "ignored_and_probabilities": (
        "With {option.include_probabilities}, every row gets a probability. Send null in place of this label."
    ),
    "ignored_before_and_after": (
        "Some items had this label when the plan was drawn, and others got it later. Remove the rows of the "
        "former, or mark the latter as skipped."
    ),
    "inclusion_and_sampling": (
        "{option.inclusion_probabilities} and {option.sampling:weighted} go together. Send both."
    ),
    "input_invalid": "{error}. fhat fills this in when it reads tables, so leave it out.",
    "interval_incomplete": "Send both `low` and `high`, or neither. An open end is 0 or 1.",
    "interval_reversed": "`low` is {low}, above `high`, which is {high}. Swap them.",
    "judge_needed": "{option.judge_threshold} needs {option.judge}. Send both, or neither.",
    "key_missing": "`{key}` is missing. Add it.",
    "key_unknown": "Unknown key {key!r}. {hint}",
    "key_unquoted": 'Put the name in quotes: "{name}.{key}".',
    "length_differs": "{name!o} has {count:,} entries for {size:,} items. Send one per item.",
    "limit_out_of_range": "{limit:g} is out of range. Send a number from {least:g} to {most:g}.",
    "limits_beside_positive": (
        "With {option.positive}, only that class is judged, so the limits of {name!r} would not be checked. "
        "Remove one or the other."
    ),
    "members_missing": "This committee needs the columns {columns} of {option.members}, or all.",
    "members_shape": "Send a row per item, with a margin for each member of the committee.",
    "metric_unknown": "Unknown metric {name!r}. {hint}",
    "metric_unknown.range": "{name!r} is no metric. {error}",
    "metrics_known": "Known are {names}.",
    "min_is_list": "{option.min} is one number. Send a list of minimums as {option.min_levels}.",
    "needs_scores": "{field!o} needs {option.scores}, and this model gives only decisions.",
    "needs_scores.metric": "`{name}` needs {option.scores}, and this model gives only decisions.",
    "needs_scores.route": (
        "{purpose} needs {option.scores}, and this model gives only decisions. For those, ask "
        "{route.estimate}."
    ),
    "no_candidates": ("Send at least one candidate, or leave `candidates` out."),
    "no_categories": 'Send at least one category, such as {{"spam": {{"scores": [0.9, 0.2]}}}}.',
    "no_decisions": "Send a decision for each item, or {option.scores}.",
    "no_metric": "Name a metric and its limit, as in {example}.",
    "no_scores": (
        'Send {option.scores}, one number per item, such as {{"scores": [0.9, 0.2]}}, or else '
        "{option.decisions}."
    ),
    "no_scores.empty": "{name!o} is empty. Send a score for each item.",
    "not_a_calibrator": "Send a calibrator, or the answer of calibrate.",
    "not_a_list": "Send a list with one entry per item, not {value!r}.",
    "not_an_object": "Send an object here: names with their values, in braces.",
    "not_an_object.body": '{error}. Send a JSON object, such as {{"scores": [0.9, 0.2]}}.',
    "not_json_number": "{value}, at byte {byte}, is not JSON. Send a finite number.",
    "not_json_number.label": "{value}, at byte {byte}, is not JSON. Send null for an item with no label.",
    "not_names": ("{value!r} is no list of names."),
    "not_one_number": "Send one number per item, not a list of them.",
    "not_per_class": (
        "A class takes only {option.threshold}, {option.require}, {option.at_most}, {option.calibrator} and "
        "{option.prevalence}."
    ),
    "not_plain_values": "Send a list of plain numbers or strings.",
    "not_probability": (
        "{value} is no probability, which lies in [0, 1]. Divide percentages by 100, or set {option.scale} "
        "to `logit` or `margin`."
    ),
    "not_probability.logarithm": (
        "{value} is no probability, and no score is above 0. If they are log-probabilities, send exp(score). "
        "Otherwise set {option.scale} to `logit` or `margin`, with a {option.threshold}."
    ),
    "not_whole": "{value} is not a whole number from 0 up. Send one, and never a weight.",
    "not_with_classes": (
        "{field!o} belongs to one category. Send {option.categories} in place of {option.classes}."
    ),
    "nothing_to_adjust": "It corrects a {option.reference} or a {option.calibrator}. Send one, or remove it.",
    "objective_reversed": ("For {metric}, {better} is better. Give it as {field!o}."),
    "over_limit": "More than {most:,} {what}. Send less, or raise FHAT_{limit}.",
    "over_limit.small_body": (
        "A body under 1 MiB, not counting blanks, may hold at most {most:,} {what}. Send less, send it as "
        "JSON with no compression if that is larger, or raise FHAT_MAX_SMALL_WORK_SECONDS."
    ),
    "percentage": "{value!r} is a percentage. Write 0.91 for 91%.",
    "percentage.run": "{value} is above 1. Send a number from 0 to 1: divide a percentage by 100.",
    "plan_and_sampling": (
        "A plan says how the labels were drawn. Send {option.plan} or {option.sampling}, not both."
    ),
    "plan_and_weights": (
        "A plan draws from all the scored items as they come, each of which counts once. Send a random "
        "sample of production without {field!o}. A set that is labelled already needs no plan."
    ),
    "plan_needed": "{field!o} goes with {option.plan}. Send the plan too.",
    "policy_too_large": "A policy has at most {max_bytes:,} bytes.",
    "position_twice": "Position {position} has a label already, in {place}. Keep one.",
    "position_unknown": "There is no position {value}. Positions count from 0, and there are {size:,} items.",
    "positive_unclear.class": (
        "{name!r} may be the class to judge, or the label that means yes. Leave out {option.positive}, "
        "and write 1 for yes. To judge that class alone, name only it in {option.classes}."
    ),
    "positive_unknown": "No label is {name!r} ({option.positive}). {hint}",
    "positive_unknown.class": "{positive!r} is not a class. {hint}",
    "prevalence_incomplete": "There is no share for {absent!l}. Give each class its own.",
    "prevalence_invalid": (
        "Send a share between 0 and 1, such as 0.02 for 2%, or the least and the most: [0.01, 0.03]."
    ),
    "prevalence_needs_by_class": "{option.prevalence} goes with {option.sampling:by_class}. Send both.",
    "prevalence_per_class": (
        'Give each class its share, such as {{"cat": 0.7, "dog": 0.2, "fox": 0.1}}, or name the '
        "{option.positive} one."
    ),
    "prevalence_range": (
        "One class's share moves all the others', so each needs one number. Ask once for each mix that you "
        "expect, or name the {option.positive} class and send its range."
    ),
    "prevalence_sum": "The classes' shares sum to {total:.3g}. All together must make 1.",
    "record_invalid": "This is not a valid record: {error}. Send the `record` of an answer, unchanged.",
    "records_as_classes": (
        "{value!r} is a record, and no list of classes. Give the field that names the class a column of its "
        "own."
    ),
    "reference_decisions": "Send {option.decisions} for both the batch and its reference, or for neither.",
    "reference_prevalence_needed": (
        "Send the share of positives in production as {option.reference_prevalence}, such as 0.02. Or let "
        "{option.adjust_prevalence} estimate it from the batch's scores."
    ),
    "reference_scores": "Send {option.scores} for both the batch and its reference, or for neither.",
    "reference_unlabelled": "The reference has no labels. Send 0 or 1 for its items.",
    "review_invalid": (
        "A band runs from a lower score to a higher one, and on probabilities within 0 to 1. This one is "
        "from {low:g} to {high:g}."
    ),
    "review_invalid.everything": (
        "Every item lies in the review band, so the model decides none. Narrow the band."
    ),
    "review_invalid.reference": (
        "Every label of the reference lies in the review band. Narrow the band, or send a larger reference."
    ),
    "review_invalid.threshold": (
        "The threshold {threshold:g} lies outside the review band, whose ends decide what is flagged. Leave "
        "the threshold out."
    ),
    "review_needed": (
        "`review_rate` is the share of items in a band of scores. Give the band as {option.review}."
    ),
    "review_rate_by_class": (
        "A set that was drawn by class does not show what share of production lies in the band. Ask for "
        "`review_rate` on a random sample of scores, which needs no labels."
    ),
    "review_unsupported.confidence": (
        "A band is laid on the score for yes. Send that score, or name both answers in {option.classes}."
    ),
    "review_unsupported.search": (
        "Only {route.choose} can search for a band. Give its two ends here, such as 0.3 and 0.8."
    ),
    "review_unsupported.stored": (
        "A calibrator or a training set describes all the items, and not those outside a review band. Send "
        "{option.reference} or labels instead."
    ),
    "row_length": "This row has {length} numbers, and the first has {first}.",
    "row_of_bits": (
        "The row is {row!r}. Give each class 0 or 1, or leave the whole row missing. {option.categories} "
        "allows other labels."
    ),
    "run_twice": (
        "Method {method!r}, category {category!r} and trial {trial!r} are also those of {place}. Give each "
        "run its own `trial`."
    ),
    "score_of_needs_decision": (
        "{option.score_of:decision} needs one class under {option.decisions}, and its probability."
    ),
    "score_of_needs_decision.each": (
        "With {option.score_of:decision}, each score needs its class. Send {field!o}."
    ),
    "scores_and_probabilities": (
        "{option.probabilities} stands for {option.scores} with {option.scale:probability}. Send just one."
    ),
    "scores_per_class": (
        "Each item has a list of numbers. Send just the positive class's column, such as "
        "predict_proba(X)[:, 1], or name the columns with {option.classes}."
    ),
    "scores_shape": "Send a row per item, with a score for each of the {count} classes.",
    "scores_shape.confidence": (
        "Send a row per item, with a score for each of the {count} classes. If the one score is the "
        "confidence in the decision, set {option.score_of:decision}."
    ),
    "search_unsupported": (
        "A threshold cannot be searched for each category of an average. Give {option.threshold}, or ask "
        "the limits of each category with {option.over:each}."
    ),
    "search_unsupported.categories": (
        "A band can be searched for one category, or for the classes of a multiclass model. Send one "
        "category at a time, or give the band's two ends."
    ),
    "search_unsupported.ranking": (
        "`{name}` cannot be required while a band is searched for. Gate it by itself, or give the band's "
        "two ends."
    ),
    "search_unsupported.threshold": (
        "The ends of a band that is searched for decide what is flagged. Send scores, without a threshold "
        "or decisions. For one class of several, send only that class's score, as of a yes-or-no model."
    ),
    "slices_needed": "{field!o} needs {option.slices}. Send that, or remove it.",
    "sparse_keys": 'Sparse labels have exactly two keys: {{"index": [...], "value": [...]}}.',
    "sparse_lengths": "There are {positions} positions and {values} values. Send one value per position.",
    "stored_invalid": (
        "This is not a valid {name}: {error}. Send the {name} object that {made_by} returned, unchanged."
    ),
    "stored_key_unknown": (
        "A {name} has no key {key!r}. Send the {name} object that {made_by} returned, unchanged."
    ),
    "strata_needed": (
        "{option.sampling:stratified} needs each item's stratum in {option.strata}, labelled or not."
    ),
    "takes_maximum": "A lower {metric} is better, so it takes a maximum. Move it to {field!o}.",
    "takes_minimum": "A higher {metric} is better, so it takes a minimum. Move it to {field!o}.",
    "threshold_for_classes": (
        "Multiclass flags each item's top class. For thresholds, set {option.task:multilabel}."
    ),
    "threshold_invalid": "{reported} is no probability. Send one in [0, 1], or set {option.scale}.",
    "time_invalid": (
        "{sent!r} is no time with a zone. Send one such as 2026-01-31T14:00:00Z, or a date. In a query "
        "string, write an offset's plus as %2B."
    ),
    "time_needed": "A record needs the batch's {option.time}, such as 2026-01-31T14:00:00Z.",
    "toml_invalid": "This is not valid TOML in UTF-8: {error}.",
    "too_many_keys": "There are too many keys. Categories go under {option.categories}.",
    "training_unlabelled": "Every training item needs a label, 0 or 1.",
    "two_objectives": (
        "A choice goes by one metric. Give {option.maximize} or {option.minimize}, and a limit for the other."
    ),
    "unlabelled_missing": (
        "Nearly every item has a label, though many had a small chance of one. Send the unlabelled items too."
    ),
    "use_answers": "Send a number, true, false, null, a name or a list of names for every item.",
    "use_names": "Send a string or a number for every item.",
    "use_numbers": "Send a finite number for every item; none may be missing.",
    "use_one_number": "Send just the number.",
    "use_slice_values": "Send a string, a number or null for every item.",
    "value_invalid": "{cause}.",
    "version_too_new": "This {name} has format version {version}, which needs a newer release of fhat.",
    "version_too_new.policy": "Version {version} of the format needs a newer release of fhat.",
    "weight_lost": "Beside a weight of {most:g}, {value} is lost in rounding. Send 0.",
    "weight_negative": "{value} is negative. Send a weight from 0 up.",
    "weightless_and_probabilities": (
        "With {option.include_probabilities}, every row gets a probability. Remove the rows of weight 0, "
        "and score them afterwards with the calibrator."
    ),
    "weights_all_zero": "Every weight is 0, so no item counts.",
    "weights_and_sampling": (
        "Weights go with {option.sampling:random}, and not with `{sampling}`. Multiply each weight by the "
        "number of items that its row stands for, and say `random`."
    ),
    "weights_need_labels": (
        "With {option.weights}, every row needs a label. Send only the labelled rows, each with the number "
        "of items that it stands for. Or send {option.inclusion_probabilities} with "
        "{option.sampling:weighted}."
    ),
    "metric_of_model": (
        "`{name}` is of the model as a whole, and is not compared with a baseline's. Give it a limit at the "
        "top level."
    ),
    "top_k_needs_classes": (
        "`{name}` needs a multiclass model with a score for each class, and without {option.positive}."
    ),
    "invalid_rate_by_class": (
        "A set that was drawn by class does not show the share of invalid decisions. Ask for it on a random "
        "sample of production, which needs no labels."
    ),
    "invalid_rate_needs_classes": (
        "`invalid_rate` needs {option.classes}. Without them, a failed answer is taken for a class."
    ),
}
