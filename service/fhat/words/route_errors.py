"""The errors of a valid batch that a route cannot answer."""

TEMPLATES = {
    "alarm_on_accuracy": (
        "The alarm watches each class, and not a multiclass model's accuracy. Require `precision`."
    ),
    "alarm_on_metric": (
        "The alarm cannot watch `{name}`. Send {option.require} or {option.at_most} with ratios of counts, "
        "such as precision, recall, f1 or fpr."
    ),
    "batch_id_reused": (
        "The {option.batch_id} {batch_id!r} has records at {first} and at {second}, but a batch has one "
        "time. Replace these records: give each batch an id of its own, or none, and send its late labels "
        "under its first time. In a stored record, you may edit the id or the time."
    ),
    "calibrator_needs_labels": (
        "A calibrator learns from labels. Send {option.labels} with {option.sampling} or {option.plan}, or "
        "a {option.reference}. To learn from {option.training}, name a {option.method} that does, such as "
        "`simple`."
    ),
    "calibrator_not_fitted": (
        "With a {option.calibrator}, nothing is fitted: it is applied. Remove one of the two."
    ),
    "category_unknown": "The scores have no {name!r}. {hint}",
    "category_unknown.column": "The scores have no {suffix!r}. {hint}",
    "category_unknown.prevalence": "There is no {name!r}. {hint}",
    "category_unknown.records": "No record has {name!r}. {hint}",
    "category_unknown.setting": "{name!r} is not among the {kind} of {table}. {hint}",
    "error_costs_needed": (
        '`cost` needs {option.error_costs}, such as {{"false_positive": 2, "false_negative": 50}}.'
    ),
    "ids_needed": "Categories of different lengths need {option.ids}, to tell which items they share.",
    "margins_alone": (
        "Margins alone give no precision or recall. Send labels with {option.sampling} or {option.plan}, a "
        "{option.reference} or a {option.calibrator}."
    ),
    "members_differ": "Send the same members, in the same order, as in {option.members}.",
    "method_needs_field": "`{method}` needs {field!o}. Send it.",
    "method_needs_margins": (
        "`{method}` learns from margins, with the boundary at 0. Set {option.scale:margin}."
    ),
    "min_categories_invalid": (
        "Send at most the number of categories, {count}, and leave {option.over} at `each`."
    ),
    "min_categories_invalid.model": (
        "A metric such as `accuracy` is asked of the whole model. Remove it, or remove this."
    ),
    "models_differ": "The models {models!l} cannot be added. Keep each one's records apart, under its name.",
    "no_gap": (
        "No column has two slices to compare. Send {option.slices} that differ, or lower "
        "{option.min_slice_items}."
    ),
    "no_requirement": (
        "Say what the model must reach, such as {limits.require:f1=0.8}, or send {option.max_drop} with a "
        "{option.baseline}."
    ),
    "no_requirement.average": (
        "{option.over} applies to the top-level limits. Say what the model must reach, such as "
        "{limits.require:f1=0.8}, or send {option.max_drop} with a {option.baseline}."
    ),
    "no_slice_gated": "No slice has that many items, so nothing is checked. Lower it.",
    "no_systems": "Send at least one system, or leave {option.systems} out.",
    "plan_and_counts": "A plan picks single items. Send a row per item, without {option.counts}.",
    "plan_category_missing": (
        "The plan has no category {name!r}. It was made for {known}. If that is a class which the model "
        "never named, list all of them in {option.classes}, and make a new plan."
    ),
    "plan_field_changed": "{field!o} is not as it was when the plan was drawn. Send the same as then.",
    "plan_field_missing": (
        "The plan was drawn with {field!o}. Send the same again. For a table, name the column with "
        "{option.columns:{role}=NAME}."
    ),
    "plan_ids_differ": (
        "The ids are not those that the plan was drawn on. Send the same {option.ids}, or none if it had "
        "none."
    ),
    "plan_items_differ": (
        "The plan was drawn on {planned:,} items, and there are {count:,} here. Send all of them, labelled "
        "or not."
    ),
    "plan_keeps": "An extended plan keeps its {field!o}. Remove this, or leave out {option.plan}.",
    "plan_scores_differ": (
        "These are not the scores that the plan was drawn on: they were changed or rounded, or rows without "
        "ids were reordered. To judge another model with these labels, send the plan's scores as "
        "{option.plan_scores}. A plan for several candidates serves only {route.choose} among them all."
    ),
    "plan_setting_differs.baseline": "The plan was drawn with {option.baseline}. Send the same again.",
    "plan_setting_differs.decisions": (
        "The plan was drawn on the model's own decisions, or on each item's most likely class, and not on a "
        "threshold. Send the same again. To judge by a threshold, make a new plan."
    ),
    "plan_setting_differs.strata": (
        "The plan was drawn with {option.strata} or {option.slices}. Send the same again."
    ),
    "plan_strata_differ": (
        "The items fall into other strata than when the plan was drawn. Send the same as then for {options}."
    ),
    "plan_strata_differ.decisions": (
        "The items fall into other strata than when the plan was drawn. Send the same as then for "
        "{options}. Earlier decisions go into {option.plan_decisions}."
    ),
    "prevalence_needed": "Precision depends on the share of positives in production. Send it, such as 0.02.",
    "prevalence_needed.probability": (
        "A probability depends on the share of positives in production. Send one number, such as 0.02."
    ),
    "record_by_class": (
        "A record is of a batch as it came, and a set drawn by class is none. Leave out "
        "{option.include_record}, or send a batch with random labels."
    ),
    "record_lacks_scores": "`{name}` needs scores, which a record does not keep.",
    "systems_differ": (
        "Systems are compared on the same categories, and {name!r} is not in all. Send it for each."
    ),
    "systems_share": "Systems share one {field!o}. Send it at the top level.",
    "task_needed": "{doubt} The two need different plans, and different labels.",
    "target_and_require": (
        "Send {option.target} for an estimate, or {option.require} for a verdict, not both."
    ),
    "thresholds_differ": (
        "{name!r} goes by {earlier} at first, and by {later} at {time}. Those cannot be added: send the "
        "records of one of them."
    ),
    "record_lacks_metric": (
        "A record does not keep what `{name}` needs. Ask {route.estimate} or {route.gate} for it."
    ),
}
