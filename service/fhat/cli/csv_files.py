"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import itertools
from collections.abc import Sequence


def csv_of(rows: Sequence[Sequence[str]], quotes_all: bool = False) -> bytes:
    """Return the rows as CSV, with a byte-order mark only where Excel needs one."""
    cells = "".join(itertools.chain.from_iterable(rows))
    # LibreOffice splits at all three separators at once, except within quotes.
    needs_quotes = quotes_all or ";" in cells or "\t" in cells
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL).writerows(rows)
    return file.getvalue().encode("ascii" if cells.isascii() else "utf-8-sig")
