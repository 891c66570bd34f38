"""The notices on what the evidence shows, and on what it does not."""

TEMPLATES = {
    "audit_incomplete": (
        "The record leaves these labels out, since a queue that was stopped early may have been stopped by "
        "luck. Label its whole list, and send the batch again."
    ),
    "audits_awaited": (
        "No batch has random labels yet, and only those can raise the alarm. Label a few items of each day "
        "with {route.plan}, for the same limits, and send their batch again."
    ),
    "audits_missing": (
        "No recent batch has random labels that bear on {limits}, and only those can raise the alarm. Label "
        "a few items of each day with {route.plan}, for the same limits, and send their batch again. If "
        "audits are meant to be rare or late, raise {option.stale_after}."
    ),
    "audits_missing.since": (
        "The newest audit is of {newest}. No recent batch has random labels that bear on {limits}, and only "
        "those can raise the alarm. Label a few items of each day with {route.plan}, for the same limits, "
        "and send their batch again. If audits are meant to be rare or late, raise {option.stale_after}."
    ),
    "baseline_needs_labels": (
        "Only randomly drawn labels can compare the model with {option.baseline}. Ask {route.plan}, with "
        "{option.max_drop}."
    ),
    "between_checkpoints": (
        "This queue's bounds move at round lengths. The next after this budget is {usable:,}."
    ),
    "budget_too_small": (
        "Going by the {basis}, the chance of a verdict with this budget is {chance}. Four times in five "
        "takes about {needed:,} labels."
    ),
    "calibration_outdated": (
        "Without labels, {title} is claimed {points:.1f} points {direction} than the audits find. To mend "
        "that claim, calibrate on fresh random labels."
    ),
    "calibrator_biased": (
        "The calibrator learnt from a training set, from selected labels, or from a sample that was in "
        "doubt. Such labels may miss whole clusters of positives, so its estimates count only as the "
        "scores' own claim. One that learns from a random sample of labels counts as a reference."
    ),
    "calibrator_biased.in_doubt": (
        "These items or labels are in doubt, so this calibrator's estimates count only as "
        "the scores' own claim. Settle the doubt as its notice says, and fit it again to make it a "
        "reference."
    ),
    "calibrator_separated": (
        "The calibrator's labels were perfectly separated by the scores, so it may be far too sure of itself."
    ),
    "choice_cautious": (
        "These labels show a pass only for a poor setting. Another likely meets the limits too, with "
        "{title} of about {value:.2f}. It takes more labels to show that: make a plan with a larger "
        "{option.budget}."
    ),
    "choice_cautious.withheld": (
        "A threshold that flags far too much or too little does meet the limits. It is not offered, since "
        "another likely meets them with over four times its {title}."
    ),
    "few_units": (
        "Half of the {held} lies in {few:,} of the {count:,.0f} items. The bounds assume that no unseen one "
        "is larger than the largest here, which so few cannot show."
    ),
    "few_units.clusters": (
        "Half of the {held} lies in {few:,} of the {count:,.0f} clusters. The bounds assume that no unseen "
        "one is larger than the largest here, which so few cannot show. To allow for larger ones, send "
        "{option.max_cluster_items}."
    ),
    "forecast_guessed": (
        "The plan is drawn on margins or on several models' votes. They say nothing of the share of "
        "positives, so the forecast is a guess. For one model, a {option.reference} or {option.calibrator} "
        "makes it good."
    ),
    "forecast_guessed.decisions": (
        "Decisions alone say nothing of how many are wrong, so the forecast is a guess."
    ),
    "forecast_unverified": (
        "The forecast rests on scores that nothing has verified. The labels for a verdict may be {span}. A "
        "{option.reference} or {option.calibrator} narrows that, unless the scores have drifted from it."
    ),
    "in_reference": "In the reference: {message}",
    "judge_grades": (
        "The judge's answers run from {least:g} to {most:g}, and those from {cut:g} up are taken as its "
        "yes. {option.judge_threshold} sets that. A code for a failed call is no grade: leave it empty."
    ),
    "judge_grades.none": "The judge has given no answer on any item.",
    "judge_unused": (
        "The judge answers otherwise on the labelled items than on the rest, as when only those were judged "
        "or labels have replaced its answers. So it does not help the estimate. For that, judge items "
        "whether or not they have a label, and never show it one."
    ),
    "labels_for_verdict": "A verdict would take about {labels:,} labels.",
    "labels_ignored.calibrator": (
        "The calibrator learnt from {option.reference}. To learn from the batch's labels, leave that out."
    ),
    "labels_ignored.plan": (
        "Labels do not affect which items are drawn. Keep those that you have: some may be drawn again. If "
        "a gate has judged them, this plan is a second try, and its risk of a false pass adds to that "
        "one's."
    ),
    "input_in_doubt": (
        "Batches from {first} to {last} may mean something other than what they were read as. The last one's "
        "estimate has the notice `{notice}`, which says how to settle that. Then make their records anew."
    ),
    "labels_not_pooled": (
        "{count:,.0f} labels are left out, since they were not drawn by a {option.plan} or a declared "
        "{option.sampling}, or their queue was not finished. If they are random, send their batches again "
        "and say how they were drawn, or finish the queue. If not, send those batches again without them."
    ),
    "labels_not_pooled.newest": (
        "The newest {count:,.0f} labels are left out, since they were not drawn by a {option.plan} or a "
        "declared {option.sampling}, or their queue was not finished. If they are random, send their "
        "batches again and say how they were drawn, or finish the queue. If not, send those batches again "
        "without them."
    ),
    "labels_outside_plan": (
        "{count:,} labels are on items that this category's plan did not draw, and are not used."
    ),
    "labels_outside_plan.further_on": (
        "{count:,} labels lie further on than this category's list goes. They count once the plan is "
        "extended."
    ),
    "labels_outside_plan.gap": (
        "{count:,} labels come later in this category's own order, and count once the items before them are "
        'done. If you have passed over {id!r}, label it or mark it "skip".'
    ),
    "labels_reused": (
        "The labels were drawn for other scores. They judge this model only if it never learnt from them."
    ),
    "labels_selected": "Selected labels are not extrapolated. They settle their own items and nothing else.",
    "labels_skipped": (
        "{skipped:,.0f} drawn items were skipped or have no label. People skip the hard ones, so they count "
        "as errors in lower bounds and as right in upper ones. Label them to narrow the intervals."
    ),
    "labels_skipped.alarm": (
        "{skipped:,.0f} drawn items were skipped or left blank. The alarm must take them as right, but if "
        "they are errors it has been due since {since}. Label them, and send their batches again."
    ),
    "likely_to_fail": "Going by the {basis}, {title} misses its {limit}, {outcome}.",
    "limit_missed": (
        "The whole pooled interval of {limits} misses its limit. Read the audits' errors. If the model has "
        "been repaired since, send a shorter {option.window}."
    ),
    "limit_missed.before_repair": (
        "The whole pooled interval of {limits} misses its limit. To leave out the time before the alarm "
        "ended, send {option.window:{days}d}."
    ),
    "limit_missed.unlabelled": (
        "The whole pooled interval of {limits} misses its limit. It rests on no label. Label a few items of "
        "each day with {route.plan}, for the same limits, and send their batch again."
    ),
    "macro_incomplete": "`macro` leaves out the categories where a metric is undefined: {gaps} of {count}.",
    "matrix_estimated": (
        "Without every label, `counts` come from expected values, which seldom reach exactly 1."
    ),
    "metric_undefined": (
        "The pooled estimate of {limits} is undefined, so nothing shows that its limit is met. Label more "
        "items, or send a longer {option.window}."
    ),
    "missed_positives": (
        "About {hidden_share:.0%} of the positives have a probability under {low}, more than the scores "
        "allow. The model may have missed a whole kind of positives{where}. List them with "
        "{option.include_errors:20}, and train on more like them."
    ),
    "mixed_bases": "The categories differ in what they rest on. The averages rest on the weakest, `{basis}`.",
    "mixed_bases.matrix": "The categories differ in what they rest on: {parts}.",
    "more_flagged": "{ratio:.2f} times the share is flagged",
    "needs_calibration": (
        "Margins are not probabilities, so nothing can be estimated yet. Send a {option.reference}, a "
        "{option.calibrator} or random labels."
    ),
    "needs_labels": (
        "Decisions alone say nothing of how good they are. Send random labels, or a {option.reference}."
    ),
    "newly_flagged": "items are flagged where none were",
    "no_averages": "There are no averages, since some categories have no estimate.",
    "no_positives": (
        "There are no positives in {categories}. Such a category is in row 0 alone, and not in "
        "`recall_at_precision`."
    ),
    "not_certified": (
        "Nothing is certified for {categories}, since that needs evidence from the {trust}. Send randomly "
        "drawn labels, or ask {route.matrix} with a weaker {option.trust}."
    ),
    "not_certified.doubt": "Nothing is certified while the input is in doubt. {message}",
    "nothing_flagged": (
        "From {since} on, the model has flagged {flagged:,.0f} of {items:,.0f} items, where it used to flag "
        "{usual_percent:.3g}%. No limit on precision can show this, so check that it works. If it is the "
        "traffic that has changed, send only the records from that time on."
    ),
    "one_against_rest": (
        "The averages of {metrics} are of each class against the rest, where most decisions are an easy no. "
        "With many classes, a poor model does well on them."
    ),
    "one_against_rest.per_item": (
        "The averages of {metrics} are per item and category. Where all categories have the same items, the "
        "sum per item is {count} times as much."
    ),
    "one_class": "The labels are all of one class, so they show nothing of the other. Label more items.",
    "one_look": (
        "These labels are good for one try. Each further try, with newly drawn labels or items, adds its "
        "risk: two at this confidence pass a bad model up to {twice} of the time. To keep to {once}, start "
        "with a plan with {option.stopping:anytime}, or decide beforehand on two tries, with "
        "{option.tries:2}."
    ),
    "option_unused.baseline_threshold": (
        "There is no baseline with scores, so {option.baseline_threshold} is not used."
    ),
    "option_unused.cluster": "{table!r} has no column {name!r}, so its items are taken as independent.",
    "option_unused.ignore_label": "No label is {label!r}, so {option.ignore_label} leaves out no item.",
    "option_unused.positive": (
        "{option.positive} is taken as the label that means yes, so every category is judged."
    ),
    "option_unused.positive_word": "No label or decision is {name!r}, which {option.positive} names.",
    "option_unused.rater": "No table of labels has the raters' column, {chosen!r}.",
    "option_unused.raters": "No item has labels from several raters, so {option.raters} is not used.",
    "option_unused.slice_limits": (
        "No record has slices, so the limits on slices are not watched. Make the records with "
        "{option.slices}."
    ),
    "option_unused.slices": "This answer is about all the items, so the slices are not used.",
    "option_unused.time": "{option.time} and {option.batch_id} are used only with {option.include_record}.",
    "option_unused.weight": "{table!r} has no column {name!r}, so its items count alike.",
    "option_unused.without_scores": "There are no scores, so {name!o} is not used.",
    "out_of_reach": "{cause} {instead}",
    "prevalence_adjusted": (
        "The odds of a positive are taken as {odds:.2f} times the reference's. That holds only if each "
        "class's scores look as they did, and just the share of positives has changed."
    ),
    "class_mix_changed": (
        "The model picks some classes more or less often than in the reference. A class's mistakes depend "
        "on the classes that it is confused with, so the reference may be far off. Label fresh items."
    ),
    "prevalence_unexplained": (
        "No share of positives explains these scores, so the classes themselves have changed, and the "
        "correction may be far off. Ask again without {option.adjust_prevalence}, and label fresh items."
    ),
    "record_replaced": (
        "Only the last record with random labels counts for the batch {ids!l}, though another of its "
        "records has other items, more labels or later ones. Send a batch again with all its labels and the "
        "way they were drawn, and give each part of a table its own {option.batch_id}."
    ),
    "records_missing": (
        "There is no record after {newest}, and it is now {now}. Check the job that sends them. If this "
        "category is retired, set limits for just the others, under {option.categories}."
    ),
    "reference_contradicted": (
        "The calibration implies {title} {value:.3f}, and the labels show {found}. The labels overrule it: "
        "fit a new calibrator on fresh labels."
    ),
    "reference_contradicted.selected": (
        "However the labels were chosen, they overrule the calibration: {surplus}."
    ),
    "sample_not_random": (
        "The labelled items' scores are unlike a random draw from this batch (p < 0.0001), so the labels "
        "count as `selected`. They settle their own items and nothing else."
    ),
    "sample_not_random.clusters": (
        "Large and small clusters have different shares of labels, as when each gets the same number. Send "
        "{option.sampling:weighted} with each item's chance in {option.inclusion_probabilities}. This is no "
        "simple random sample, so the labels count as `selected`. They settle their own items and nothing "
        "else."
    ),
    "sample_not_random.weighted": (
        "The number of labels is far from the sum of {option.inclusion_probabilities}, so the labels count "
        "as `selected`. They settle their own items and nothing else."
    ),
    "sampling_assumed": (
        "Every item is labelled, so they are taken as a random sample. A balanced or hand-picked set says "
        "little about the future, so nothing on the future passes or is certified until you say "
        "{option.sampling:random}, or for a balanced one {option.sampling:by_class} with the "
        "{option.prevalence} in production."
    ),
    "sampling_assumed.matrix": (
        "Nothing is certified for {categories}, since a balanced or hand-picked set says little about the "
        "future. If it is a random sample, say so with {option.sampling:random}."
    ),
    "sampling_assumed.strata": (
        "Every item is labelled, so each stratum is taken to be as large as it is here. Send the unlabelled "
        "items too. No gate on the future passes without them."
    ),
    "sampling_undeclared": (
        "The labels count as `selected` until you declare their {option.sampling}, such as `random`. They "
        "settle their own items and nothing else."
    ),
    "scores_drifted": (
        "The scores no longer look like the reference's: the distributions are {distance:.2f} apart, and "
        "{flagged}. `calibrated` holds only if a score still means the same. Check that with fresh labels."
    ),
    "scores_drifted.trend": (
        "The newest period's scores differ from the reference's by {distance:.2f}, on a scale from 0 to 1. "
        "That alone raises no alarm, but what the reference claims may no longer hold."
    ),
    "scores_drifted.two_readings": (
        "The scores no longer look like the reference's: the distributions are {distance:.2f} apart, and "
        "{flagged}. `calibrated` holds only if a score still means the same. Check that with fresh labels. "
        "Another share of positives would explain the move too, as when the reference was balanced. So it "
        "decides a gate only where both readings agree."
    ),
    "scores_miscalibrated": (
        "The labels show that the scores are not true probabilities (p {p}). The {title} that they "
        "claim is {points:.1f} points too {direction}. What rests on labels still holds. To estimate "
        "without labels, fit a calibrator first."
    ),
    "scores_miscalibrated.selected": (
        "However the labels were chosen, they reject the scores as probabilities: {surplus}."
    ),
    "scores_out_of_range": (
        "{outside:.1%} of the scores lie outside the range that the calibrator learnt from, {first:.4g} to "
        "{last:.4g}. Their probabilities are extrapolated: label some of them."
    ),
    "scores_reversed": (
        "The positives score lower than the negatives, so the scores may point the other way. A higher "
        "score must mean a positive: send {turned}, or check which label is the {option.positive} one."
    ),
    "scores_unverified": (
        "This rests on the scores being calibrated, which nothing here shows. Positives that score near 0 "
        "are invisible to it. Check it with labels from {route.plan}."
    ),
    "single_trial": (
        "Categories with only one trial: {single:,}. They are left out of `mean_sd`, and their loss is 0 or "
        "1, as the decision fell. Send several trials per category to measure the spread."
    ),
    "slices_too_small": (
        "Going by the {basis}, even every label is unlikely to decide {slices}. Score more such "
        "items.{otherwise}"
    ),
    "strata_not_gated": (
        "The verdict is on all the strata together, and any one of them may miss the requirement. To gate "
        "each, send them as {option.slices} too, or from a table with {option.by:stratum}."
    ),
    "strata_unsampled": (
        "{bare} of the {count} strata get no label, and stay wholly unknown. Raise {option.budget}, or use "
        "fewer {option.strata}."
    ),
    "training_set_biased": (
        "`leave_one_out` describes the training set, which is biased, and not these items."
    ),
    "undefined_runs": (
        "Runs with a null estimate or truth: {undefined:,}. They are left out of the errors, the loss and "
        "the sign tests. If an undefined metric should count as 0, send 0."
    ),
    "values_guessed": (
        "No label speaks for {share:.0%} of the items, as under a plan for precision or for a baseline. The "
        "bounds allow for that. But a value with a wide interval is a guess, and the figures on "
        "calibration and on mistakes leave those items out. To measure them all, make a plan with "
        "{option.target:f1}."
    ),
}
