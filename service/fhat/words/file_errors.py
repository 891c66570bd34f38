"""The errors of a file that holds no table."""

TEMPLATES = {
    "annotations_invalid": "These are not annotations as Label Studio writes them. Export again, as JSON.",
    "annotations_without_choice": "No annotation here has a choice. Label with Label Studio's Choices tag.",
    "column_lengths": "The columns differ in length. Give each a value per item.",
    "empty": "This is empty.",
    "empty.table": "This is empty. It needs a header row, such as id,score, and a row per item.",
    "empty.workbook": "The workbook is empty.",
    "file_unreadable": "{cause}.",
    "folder_empty": (
        "This is a folder with no Parquet files. Give the table's file, or a pattern in quotes, such as "
        "'out/*.csv'."
    ),
    "folder_linked": (
        "{path} is a link to another folder, which may or may not be part of the table. Name the parts by a "
        "pattern in quotes, such as 'scores/day*/*.parquet'."
    ),
    "format_unsupported": "This is {kind}. Save the table as CSV or Parquet.",
    "formula_without_value": (
        "This formula has no stored value. Open the workbook in a spreadsheet, and save it."
    ),
    "frame_lazy": ("This frame is lazy. Pass what its `collect()` returns."),
    "frame_unreadable": (
        "This data frame has no Arrow form: {cause}. Give each column a name of its own and one type, as "
        'with `astype("string")`.'
    ),
    "gzip_cut_short": "The gzip data ends too early. Send the whole file.",
    "gzip_invalid": "This is not valid gzip: {error}.",
    "gzip_members": "The gzip data has more than {max_members:,} members. Compress it as one.",
    "header_endless": (
        "No header row ends within the first {head:,} characters. Were the line ends lost? With curl, use "
        "--data-binary in place of -d."
    ),
    "json_invalid": "The body is not valid UTF-8 JSON: {error}.",
    "json_invalid.option": "This is not one whole JSON value. Is it cut short?",
    "json_invalid.table": "This is not valid JSON: {msg}.",
    "json_too_deep": "The JSON is nested too deeply. Send flat lists of numbers.",
    "json_too_deep.table": "The JSON is nested too deeply.",
    "key_twice": "The key {text!r} stands twice. Keep one.",
    "key_twice.nested": ("A key and a nested one would both give the column {twice!r}. Rename one of them."),
    "key_twice.record": "The key {twice!r} stands twice in one object. Keep one.",
    "label_column_unclear": (
        "The labels may be in any of {controls!l}. Say which with {option.columns:label=NAME}."
    ),
    "label_without_annotation": (
        "This task has no annotation, so the value came in with it and is no label. Export as JSON. If you "
        "have typed labels in here yourself, delete the column {annotation}."
    ),
    "managed_table": (
        "This is part of {kind}, {folder}, whose files also hold deleted rows. Read the table with its own "
        "library, and save it as plain Parquet outside that folder."
    ),
    "no_records": "There are no records. An estimate or a gate with {option.include_record} makes one.",
    "no_rows": "There are no rows below the header.",
    "no_rows.one_line": (
        "There are no rows below the header. Were the line ends lost? With curl, use --data-binary in place "
        "of -d."
    ),
    "not_a_record": 'Write an object, such as {{"id": "a", "score": 0.9}}.',
    "not_text": "This is not text in {tried}. Save it as UTF-8, or set {option.encoding}, such as cp1251.",
    "not_text.table": (
        "This is not a text table. If it is UTF-16 with no byte-order mark, set {option.encoding} to "
        "utf-16le."
    ),
    "nothing_piped": "Nothing is piped in. Give a file's name, or pipe a table in.",
    "parquet_invalid": "This is not a whole, valid Parquet file: {cause}.",
    "parts_differ": "It differs from {table!r} in the columns {columns!l}. Give only the parts of one table.",
    "quote_unclosed": (
        "A quote opens a cell here and does not close it at its end. Put quotes around the whole cell, and "
        'write each quote inside it as "".'
    ),
    "row_too_long": (
        "This row has {cells} cell{cells!p}, and the header {width}. Put quotes around a cell that holds "
        "{separator!r}, or separate with another character."
    ),
    "row_too_short": (
        "This row has {cells} cell{cells!p}, and the header {width}. Is the file cut short, or is this a "
        "note below the table?"
    ),
    "several_sheets": "The sheets {ours!l} each hold a table. Save each as a file of its own.",
    "total_row": "The row {last!r} looks like a total, not an item. Remove it.",
    "workbook_invalid": "This is not a whole xlsx workbook ({error}). Save it as .xlsx or .csv.",
}
