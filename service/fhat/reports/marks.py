"""The marks by which a text is known to be one of our reports, and so may be replaced by the next."""

import re

_TITLE = r"(?:Gate|Choice|Estimate|Trend|Calibration|Backtest|Labelling plan|P&(?:amp;)?R matrix)"
_BEGINNINGS = {
    "text": rf"{_TITLE}(?:\sof\s(?:[^\n]|\n(?!\n))+?|:\salarm)?\s\(\d(?:[^\n]|\n(?!\n)){{0,1000}}\)\n\n\S",
    "markdown": rf"## (?:\S [A-Z]+: )?{_TITLE}(?: of .+|: alarm)?\n\n\*\*Summary:\*\* ",
    "junit": r'<\?xml [^>]*>\s*<testsuites name="fhat" ',
    "html": rf'<!doctype html>(?:\n.*){{1,8}}\n<link rel="icon" href="data:,">\n<title>(?:[A-Z]+: )?{_TITLE}',
}
"""How each format begins, for every route. The reports that users already have must go on fitting."""
_ANY_BEGINNING = re.compile("|".join(_BEGINNINGS.values()))


def is_report(beginning: str) -> bool:
    """Tell whether a text that begins so is a report, also if git has given it the line ends of Windows."""
    return _ANY_BEGINNING.match(beginning.replace("\r\n", "\n")) is not None
