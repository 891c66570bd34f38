"""The errors and notes of one front end: the command line, the Python API or the service."""

TEMPLATES = {
    "annotations_empty": "{empty:,} annotation(s) with nothing chosen are read as {meaning}.",
    "audit_all_labelled": (
        "Every list in {folder} has been handed in. To finish one on the page, move it from labelled/ back "
        "to to-label/. `fhat audit` lists the items of new days."
    ),
    "audit_day_labelled": ("{day} is labelled. The next `fhat audit {folder}` takes it in."),
    "audit_day_labelled_twice": (
        "{other} came while you were labelling, and stays as it is. Your labels are in {own}. To use those "
        "instead, move that file into its place."
    ),
    "audit_day_twice": ("{one} and {other} are for the same day, so neither is used. Keep one."),
    "audit_day_unknown": (
        "{path} is not used, since no list was drawn for that day. Name it as its list in to-label/."
    ),
    "audit_empty": (
        "There are no records yet. Put a day's scores in the folder's scores/, as 2026-01-31.csv."
    ),
    "audit_folder_unusable": ("{path}: {cause}. The audit must be able to read and write its folder."),
    "audit_left_out": ("{path} is left out, for that reason."),
    "audit_left_out.blank": ("{path} has no label. Fill it in, or remove it."),
    "audit_left_out.classes": (
        "{path} is left out, since its classes would be whatever the model said that day. Name them in "
        'fhat.toml, as `classes = ["cat", "dog"]`. If it says yes and no, set `task = "binary"` there.'
    ),
    "audit_left_out.in_doubt": "{path} is left out until this is settled: {message}",
    "audit_left_out.name": ("{path} is left out. Name it for its day or time, as 2026-01-31.csv."),
    "audit_left_out.other_items": (
        "{path} is left out, since most of its labels are for other items than that day's list has. Is it "
        "another day's?"
    ),
    "audit_left_out.other_model": (
        "{path} is left out, since it does not fit the earlier days. Put fhat.toml back as it was, or give "
        "the new model or threshold a folder of its own."
    ),
    "audit_scores_changed": (
        "{path} changed after it was sent. Move the new rows to a file named for a later time."
    ),
    "audit_scores_changed.labelled": (
        "{path} changed after it was sent. Move the new rows to a file named for a later time. If you have "
        "only corrected its labels, remove records/{day}.labels."
    ),
    "baseline_threshold_unused": "has no baseline with scores, so {option.baseline_threshold} is not used.",
    "body_broken": "The body broke off, or its chunks are malformed. Send it again.",
    "body_cut_short": "The body ends after {received:,} of {announced:,} bytes. Send all of it.",
    "by_beside_request": "It names columns of a table. In a request, send `slices`.",
    "cannot_listen": ("Cannot listen on {host} port {port}: {cause}. Change `--host` or `--port`."),
    "categories_absent": "has no rows for {absent!l}.",
    "class_column_missing": "The class {absent!r} has no {role} column. Add {heading}.",
    "class_column_missing.frame": (
        "The class {name!r} has no column here. Name the columns after the classes, or pass `.to_numpy()` "
        "to match them by position."
    ),
    "class_column_missing.named": "The class {name!r} of {option.classes} has no column. {remedy}",
    "class_columns": "There are {columns} columns for {count} classes.",
    "column_beside_table": (
        "Beside a whole table, {name!o} cannot be a column. Put it into the table as a column, or pass the "
        "scores as one column too."
    ),
    "column_missing": "No column is named {name!r}. The columns are {names!l}. {remedy}",
    "column_missing.by": "No column is named {text!r} ({option.by}). {remedy}",
    "column_missing.cuts": "No column is named {text!r} ({option.by}). Put its name before the cuts.",
    "column_missing.frame": "No column is named {name!r}. Rename one of {names!l}.",
    "column_missing.shown": "No column is named {name!r}. {hint}",
    "column_not_shown": "The column {name!r} holds neither text nor numbers, and is left out.",
    "columns_hidden": "Hidden from labellers, like the scores: {hidden!l}. {option.show} picks the columns.",
    "content_encoding": "Content-Encoding is {encoding!r}. Use gzip, or none.",
    "errors_ending": ("The wrong items are written as CSV, so name a file that ends in .csv."),
    "field_not_text": "This field is not UTF-8. Send a table as a file part.",
    "file_in_use": "{path} is already {use} by this command. Write to another file.",
    "file_irreplaceable": (
        "{path} is there already, and may hold {loss}. Name new files with {option.save} and "
        "{option.work_list}, or move it away."
    ),
    "file_of_other_kind": "{path} is there already, and holds {holds}. Choose another name, or move it away.",
    "file_unwritable": "{path} cannot be written: {cause}.",
    "form_invalid": (
        "The body is not valid {form}. Give Content-Type its boundary, name every part, and end with the "
        "closing boundary."
    ),
    "form_too_large": "The form has over {max_parts:,} parts, or overlong part headers.",
    "format_unknown": "There is no format {format!r}. Choose from {formats}.",
    "frame_column_unused": (
        "Its column {name!r} would not be used, and may change what the others mean. Pass the scores as a "
        "whole table too, so that it can be read, or drop that column."
    ),
    "frame_ids_differ": (
        "Its column `id` differs from `ids`, and columns are matched by position. Put it in the same order, "
        "or send the scores as a data frame too, to match by id."
    ),
    "frame_of_categories": "This has several categories. Pass each its rows, under {option.categories}.",
    "given_twice": "{name!o} is given twice. Keep one.",
    "given_twice.key": "{key!r} is given twice. Keep one.",
    "given_twice.option": "This is given twice. Keep one.",
    "given_twice.part": "The part {name!r} stands twice. Keep one.",
    "given_twice.share": "Give each name once, as in cat=0.1,dog=0.9.",
    "given_twice.table": "{field!o} is given twice, in a table and beside it. Keep one.",
    "ids_incomplete": "Give one id for each score of each category, or none at all.",
    "images_unclear": (
        "No column names an image in every row. Name one with `--image-column`. There are: {names!l}."
    ),
    "images_unclear.folder": ("Say where the images are, with `--images`."),
    "images_unclear.missing": (
        "None of the images, such as {name!r}, is in {folder}. Give the folder that their paths start from."
    ),
    "index_reordered": (
        "This has the index of {field} in another order. Put both in one order, as with `b.loc[a.index]`, "
        "or use `.to_numpy()` to match by position."
    ),
    "index_reordered.other_rows": (
        "This has other rows in its index than {field} has, as if from another split. Take both from the "
        "same rows, or use `.to_numpy()` to match by position."
    ),
    "judge_shown": (
        "Labellers who see {name!r} lean on the judge, and its errors become theirs. Leave it out."
    ),
    "junit_needs_gate": (
        "JUnit holds verdicts, and only gate and choose give them. For {name}, choose text, markdown or html."
    ),
    "label_heading_taken": (
        "The work list needs a name other than {heading!r} for its labels. Add label=NAME."
    ),
    "label_needs_files": (
        "The page reads its tables again and again, so they cannot come from standard input. Save them as "
        "files."
    ),
    "label_ready": (
        "Label at {url}\nEvery answer is saved in {path}. To pause, press Ctrl-C, and the same command goes "
        "on."
    ),
    "labels_unnamed": "no labels. If {column!r} has them, set {option.columns:label=NAME}.",
    "media_type": "Content-Type {sent}. Set it to {json}, {types} or {form}.",
    "media_type.trend": "Send a trend's request as {json}, or its records as {lines}.",
    "needs_table": "{name!o} is for a whole table. Pass a data frame or a path first.",
    "labels_not_carried": (
        "{count:,} labels are not in the new list, as this plan does not draw their items. Keep their file, "
        "and name it too in {option.labels} when you extend the plan again."
    ),
    "no_labels_carried": (
        "No label is carried over into the new list. {option.labels} names those that you have."
    ),
    "not_a_frame": 'Pass a data frame, or {{"scores": ..., "labels": ...}}.',
    "not_a_number": "{value!r} is not a number such as 0.91.",
    "not_a_number.from_zero": "{text!r} is not a number from 0 up.",
    "not_a_number.share": "{number!r} is not a share such as 0.02, for 2%.",
    "not_a_policy": "Pass the path of a policy file.",
    "not_json_values": "Send only numbers, strings, lists and arrays ({error}).",
    "not_records": "Send a list of the records that estimates or gates returned.",
    "not_records.list": "This is not a JSON list: {error}.",
    "not_records.python": "Pass a list of records, or a `pathlib.Path` to a file of them.",
    "not_stored_object": "This is not a JSON object. For a file, pass a `pathlib.Path`.",
    "option_beside_request": (
        "{name!o} says how to read a table, and this file is a whole request. Leave it out."
    ),
    "policy_and_none": "Give this or --no-policy, not both.",
    "policy_beside_request": (
        "The request and the policy in this folder differ in `{name}`. Add `--no-policy` to go by the "
        "request, or `--policy fhat.toml` to go by the policy."
    ),
    "policy_found": "Using the policy in {path}.",
    "query_beside_json": "Move {name!r} from the query string into the JSON body.",
    "record_cut_short": "{path}: removed a record that was cut short. Record its batch again.",
    "report_format": (
        "The format of {text!r} is not clear. End it in {endings}, or write FORMAT=FILE with {formats}."
    ),
    "report_unnamed": "{text!r} names no file. Is a variable unset?",
    "series_dropped": (
        "{count:,} of this answer's series found no room in /metrics. Raise FHAT_MAX_SERIES, or leave out "
        "{option.model} where no dashboard needs it."
    ),
    "series_dropped.store": (
        "This answer is not in /metrics, whose store could not be written. The service's log has why."
    ),
    "several_files": (
        "Give one file of scores. {file!r} needs an option, such as --labels. For parts of one table, give "
        "their folder, or a pattern in quotes."
    ),
    "several_tables": ("This takes one table. To pick among several models, call `fhat.choose`."),
    "sheet_chosen": "read the sheet {sheet!r}.",
    "slices_unnamed": 'Pass each column under its name, such as {{"language": df["language"]}}.',
    "lists_beside_request": (
        "A multilabel request like this has no work list, and takes no table with labels. Put its "
        "labels and any reference into it, or give the model's output as a table."
    ),
    "systems_beside_tables": "Put all into this request, or give each system as a table.",
    "timeout_invalid": "Give a number of seconds above 0.",
    "token_invalid": "The token has a character that a header cannot carry. Check FHAT_API_TOKEN.",
    "too_much_work": (
        "This request would take over {cause}. Send fewer {dearest} at a time, run `fhat` without the "
        "service, or raise FHAT_{setting}."
    ),
    "too_much_work.queue": (
        "This service would refuse the gate on such a queue as too much work. Set {option.stopping:fixed}, "
        "or run `fhat` without the service."
    ),
    "too_much_work.packed": (
        "This request would take over {cause}, which a body under 1 MiB may not. Send it in a larger form, "
        "such as JSON with no compression, send fewer {dearest} at a time, or raise FHAT_{setting}."
    ),
    "two_standard_inputs": "Only one file can be standard input.",
    "url_invalid": "{url!r} is not an address such as http://127.0.0.1:8000.",
    "url_with_secret": "Keep secrets out of the address. Set FHAT_API_TOKEN to the token.",
    "windows_encoding": "read as Windows-1252. If names look wrong, set {option.encoding}.",
    "work_list_changed": (
        "Something else has changed {path}. Close that, and run this command again to go on with its labels."
    ),
    "work_list_copied": ("{path} is written anew. It is kept as it was in {copy}."),
    "work_list_ending": "End the name in .csv or .xlsx, or in .json for Label Studio.",
    "work_list_ending.label": (
        "The page keeps its labels in a CSV file. Name one, and give any other list with {option.labels}."
    ),
}
