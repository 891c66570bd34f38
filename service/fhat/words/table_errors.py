"""The errors in a table's columns, cells and joins, and in the options beside it."""

TEMPLATES = {
    "answers_per_class": (
        "A column of {role}s per class needs {option.task:multilabel}. With one class per item, write its "
        "name in one column, {role}."
    ),
    "calibrator_for_systems": "A calibrator fits one system. Send each under {option.systems}.",
    "categories_in_second_table": (
        "There are several categories here, and {table} has none. If this column holds the true class, "
        "rename it to label."
    ),
    "category_beside_classes": (
        "A table with a column per class has no category column. If it holds the true class, set "
        "{option.columns:label=category}."
    ),
    "category_missing": "It lacks the category {name!r}. Score all with both models.",
    "cell_empty.id": "The cell is empty. Every row needs a name or a number here.",
    "cell_empty.label": "There is no label, and here every row needs one.",
    "cell_empty.name": "The cell is empty. Every row needs a name here.",
    "cell_empty.number": "The cell is empty. Every row needs a number.",
    "cell_empty.rater": "The cell is empty. Every label needs its rater.",
    "class_of_several": (
        "{name!r} looks like several classes. For several per item, set {option.task:multilabel}. If it is "
        "one, name all in {option.classes}."
    ),
    "class_of_several.lists": (
        "{name!r} looks like several classes. Put ; between them. If it is one, name all in {option.classes}."
    ),
    "column_beside_table": (
        "Beside a whole table, `{name}` cannot be passed as an array. Put it into the table, as {name!o}, "
        "or pass the scores as an array too."
    ),
    "column_misplaced": (
        "The column {name!r} is the {role}, which must stand in the table of scores, {table!r}. Move it "
        "there."
    ),
    "column_misplaced.by_name": (
        "The column {name!r} is taken for the {role}, which must stand in the table of scores, {table!r}. "
        "Move it there or, if it means something else, rename it."
    ),
    "column_missing.explain": ("There is no column {name!r} to explain by. {remedy}"),
    "column_twice": "Two columns are named {name!r}. Remove or rename one.",
    "columns_alike": "{both} mean the same. Remove or rename one.",
    "cuts_invalid": "The cuts in {text!r} must be numbers that rise, as in age:30:45.",
    "decimal_marks_differ": (
        "{value!r} has a decimal point, and {place} a decimal comma. Use one of them throughout."
    ),
    "decision_list": "{value!r} is a list. For several classes or none, set {option.task:multilabel}.",
    "decision_number": (
        "{value!r} is a number, and no decision of this model. If these are scores, send them as "
        "{option.scores}. If they are classes, name them all in {option.classes}."
    ),
    "decisions_per_class": "A column of decisions per class needs {option.task:multilabel}.",
    "decisions_unknown": (
        "The decisions say {values!l}, and never yes. Write 1 or 0, or yes or no. For two other words, name "
        "the {option.positive} one. For classes beside the confidence in each, set "
        "{option.score_of:decision}."
    ),
    "decisions_unknown.classes": (
        "No decision is one of the classes, {classes!l}. They say {values!l}. Spell them as the classes are "
        "spelt."
    ),
    "decisions_unknown.empty": (
        "Every decision is empty, so the model gave no answer at all. See whether its run failed, or its "
        "answers are in another column."
    ),
    "did_you_mean": "Did you mean {name!r}?",
    "header_missing": "The header is missing: the first row holds numbers. Add one, such as id,score,label.",
    "id_column_missing": (
        "{ours} has no id column to match this one. Add one, or name it with {option.columns:id=NAME}."
    ),
    "id_unknown": (
        "The id {id!r} is unknown: {table} has none such{within}. If the model failed on this item, give it "
        "a row there, with an empty decision or the lowest score. Otherwise correct or remove this one."
    ),
    "id_unknown.rounded": (
        "The id {id!r} is unknown: {table} has none such{within}. A spreadsheet has rounded it. Copy the "
        "ids from the first work list, as text."
    ),
    "id_unknown.task_number": (
        "The id {id!r} is unknown: {table} has none such{within}. Label Studio's id is its own number for "
        "the task. If the tasks had your ids, export as JSON, which keeps them. Otherwise name a column "
        "that tells the items apart in both tables, in {option.columns:id=NAME}."
    ),
    "items_missing": "It lacks {count:,} of the items{within}, first {item}. {remedy}",
    "label_may_be_decision": (
        "The labels are to be in {name!r}, which this table lacks. If this column holds true labels, rename "
        "it so. If it is the model's own answer, drop it, or add {option.columns:decision={label}}."
    ),
    "label_may_be_question": (
        "This may be the question that was asked, with the truth under {name!r}. If so, set "
        "{option.columns:label={name}} and name its yes as {option.positive}. If not, set "
        "{option.columns:label={label}}."
    ),
    "label_unknown": "{value!r} is not a label. {advice}",
    "labels_conflict": (
        "The labels of {item} conflict: {label!r} here, and {earlier!r} in {table}, {place}. Correct one."
    ),
    "list_empty": (
        "An empty label may mean no class or no label. Write none for an item that has no class, and NA for "
        "one that is not labelled."
    ),
    "list_of_bits": (
        "{value!r} has a 0 or 1 for each class. List the names of the item's classes, or give each a column."
    ),
    "list_of_tags": (
        "{value!r} has a tag for each token. Give each token a row, with its sentence as the "
        "{option.clusters}. As a list of classes, one right token would count for all."
    ),
    "may_be_list": "A list of classes needs {option.task:multilabel}.",
    "may_be_mark": (
        "If it marks items to leave out, set {option.ignore_label:{mark}}. For more classes, name them all "
        "in {option.classes}."
    ),
    "may_be_numbered": "If it is a class's number, write that class's name instead.",
    "may_be_places": (
        "If those are places in a list of scores, give their names in {option.classes}, in order."
    ),
    "minus_one": (
        "-1 stands beside {word!r} ({place}), so it may mean no or not labelled. Write 0 for no, and "
        "nothing for no label. For more classes, name them all in {option.classes}."
    ),
    "models_stacked": (
        "This column seems to name several models, whose rows must not be mixed. Keep one model's rows, or "
        "compare them with {route.choose}. If it means something else, set {option.columns:system=}."
    ),
    "models_stacked.unnamed": (
        "This column seems to name several models, whose rows must not be mixed. Keep one model's rows, or "
        "compare them with {route.choose} and {option.columns:system={name}}. If it means something else, "
        "set {option.columns:system=}."
    ),
    "multiples_differ": (
        "This {role} is not that of the same item in {table!r}, so the two tables do not have the same "
        "items. Send one table with a row for each combination of the label and all the models' outputs, or "
        "a row per item."
    ),
    "name_spelt_twice": "Is {name!r} the same as {first!r} ({place})? Spell them alike, or rename one.",
    "name_the_column": "Add a header row, rename one, or name it with {option.columns:{role}=NAME}.",
    "name_the_model": (
        "Name the model's column with {option.columns:score=NAME}, or {option.columns:decision=NAME} if it "
        "gives only answers."
    ),
    "name_the_model.work_list": (
        "Name the model's column with {option.columns:score=NAME}, or {option.columns:decision=NAME} if it "
        "gives only answers. A work list goes under {option.labels}, beside the scores."
    ),
    "no_category_column": "It has no category column.",
    "no_common_category": "It has none of the scores' categories, but {groups!l}.",
    "not_a_pair": "{pair!r} is not of the form KEY=VALUE, such as {example}.",
    "not_a_vector": "{text!r} is no list of scores, such as [0.1, 0.9].",
    "not_finite": "{value} is not a finite number. Every row needs one.",
    "not_one_hot": "This row has not exactly one class. For several or none, set {option.task:multilabel}.",
    "not_parquet": "This is not a Parquet file. For CSV, send text/csv.",
    "number_ambiguous": (
        "{value!r} may have a decimal mark or a thousands separator. Write numbers such as 1234 or 1.234."
    ),
    "number_ambiguous.count": (
        "{value!r} may have a decimal mark or a thousands separator. Write it without the separator, as in "
        "1234."
    ),
    "one_class_only": (
        "There is just one class. Name all in {option.classes}, or this one as {option.positive}."
    ),
    "one_column_for_all": (
        "There are several categories, and one {role} column. Add a category column, or a column per class, "
        "such as {role}_{name}."
    ),
    "opinion_unknown": (
        "{value!r} is no answer of a judge. Write yes or no, or a grade. For two other words, name the "
        "{option.positive} one. Where it gave no answer, leave that empty."
    ),
    "opinion_unknown.class": (
        "{value!r} is not a class. {hint} The judge names one class. Where it gave no answer, leave that "
        "empty."
    ),
    "option_is_column": "`{name}` comes as a column. Name it with {option.columns:{role}=NAME}.",
    "option_is_column.or_part": "`{name}` comes as a column of the table, a part of a form, or JSON.",
    "option_unknown": "Unknown option {name!r}. {hint}",
    "option_value_invalid": "{text!r} is not {wanted}.",
    "order_differs": (
        "This column is in another order than in {table}, so rows that are matched in order are not the "
        "same items. To match by it, set {option.columns:id={column}}. If the order is right, set "
        "{option.columns:id=}."
    ),
    "order_differs.index": (
        "The index is in another order than in {table}, so rows that are matched in order are not the same "
        "items. To match by it, save both tables with it as a column named id. If the order is right, set "
        "{option.columns:id=}."
    ),
    "order_differs.no_id": (
        "This column is in another order than in {table}, so rows that are matched in order are not the "
        "same items. Give both tables an id column. If the order is right, set {option.columns:id=}."
    ),
    "part_unknown": "Unknown part {name!r}. {hint}",
    "positive_unclear": (
        "Every answer here is {value!r}, which may be a yes or a no to {name!r}, or another class. Write 1 "
        "for that class and 0 for any other in all columns, and leave out {option.positive}."
    ),
    "proposal": "Going by their names and values, set {options}.",
    "proposal.truth": "Does {truth!r} hold the true answers? Then set {options}.",
    "rater_twice": (
        "The rater {rater!r} has labelled {item} already, in {table}, {place}. Keep one label for each "
        "rater and item."
    ),
    "raters_among_scores": (
        "Raters go in a table of their own, under {option.labels}. Keep one row per item here."
    ),
    "reference_needed": "{option_name!o} describes a table under {option.reference}. Send one.",
    "reference_needed.policy": (
        "The policy's `{key}` is for a table of the reference, and this one is in the request. Give it its "
        "own `sampling` and `prevalence`, and use a policy without them."
    ),
    "reference_of_chances": (
        "A reference is read as a random sample. Replace this column with one of weights, each 1 divided by "
        "the probability, and name it with {option.columns:weight=NAME}."
    ),
    "reference_of_other_model": (
        "This reference is of another system than {table}, so it says nothing of those scores. Send that "
        "model's own. If the column means something else, set {option.columns:system=}."
    ),
    "role_name_taken": (
        "{option.columns} gives the name {role!r} to another role. If it means {role} here, set "
        "{option.columns:{role}={role}}."
    ),
    "role_unknown": "{role!r} is not a role. {hint}",
    "row_counts_differ": (
        "It has {rows:,} rows{within}, and {ours} has {size:,}. Without ids, rows are matched in order. "
        "Give both tables an id column."
    ),
    "scores_part_missing": "Send the table in a part named `scores`.",
    "several_json_values": "Send one JSON value here.",
    "several_records": (
        "This row has a list of several records here, and a column can hold only one. Keep the one that "
        "counts."
    ),
    "system_twice": "Another table is the system {name!r} too. Rename one.",
    "task_number_is_no_id": (
        "In {table}, this is not {item}. Label Studio's id is its own number for the task. If the tasks had "
        "your ids, export as JSON, which keeps them. Otherwise name a column that tells the items apart in "
        "both tables, in {option.columns:id=NAME}."
    ),
    "there_are": "There are: {names!l}.",
    "third_word": (
        "It is a third word, beside {positive!r} ({option.positive}) and {other!r}. For more classes, name "
        "them all in {option.classes}."
    ),
    "use_same_items": "Score the same items with both models.",
    "use_table_of_scores": "Move the column of the {role} to the table of scores.",
    "use_yes_or_no": (
        "Write 1 or 0, yes or no, skip, or nothing. For two other words, name the {option.positive} one. "
        "For more classes, name them all in {option.classes}."
    ),
    "vector_length": "Each cell has {count} scores, and {option.classes} names {classes}.",
    "vectors_differ": (
        "This has scores for {scores!l}, and {place} for {columns!l}. Give every class a score, or save the "
        "top class and its score as two columns."
    ),
}
