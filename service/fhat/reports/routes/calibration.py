"""Diagnostics of probabilities, as a row and as charts."""

from collections.abc import Mapping

from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Chart, Point, Row, Series, Table
from fhat.reports.words import counted, decimal, percent
from fhat.stats.calibration.diagnostics import Calibration
from fhat.wire.digits import Digits

NOTE = (
    "ECE is the mean gap between probability and share of positives. A slope under 1 is over-confident, "
    "and a small p rejects calibration. Hidden positives have a probability under 0.1."
)


def _grounds(found: Calibration) -> str:
    labels = counted(sum(bin.labeled for bin in found.reliability), "label")
    if found.biased:
        return f"From {labels} that were selected, so it describes only them."
    return f"From {labels}."


def row(found: Calibration) -> Row:
    return {
        "ECE": parts.number(decimal(found.ece)),
        "Brier": parts.number(decimal(found.brier)),
        "Log loss": parts.number(decimal(found.log_loss)),
        "Slope": parts.number(decimal(found.slope)),
        "p": parts.p_value(found.p_value),
        "Hidden": parts.number(percent(found.hidden_share)),
        "Rests on": Cell("selected labels") if found.biased else parts.basis("labels"),
    }


def reliability(named: Mapping[str, Calibration]) -> Chart:
    """Return a chart of each of these diagnostics against the diagonal."""
    series = [Series("Ideal", "line", [Point(0, 0), Point(1, 1)], faint=True)]
    for name, found in named.items():
        points = [
            Point(
                bin.mean_score,
                bin.positive_rate,
                bin.rate_low,
                bin.rate_high,
                f"Probability {bin.mean_score:.3f}: {bin.positive_rate:.1%} positive, "
                f"by {counted(bin.labeled, 'label')}",
            )
            for bin in found.reliability
        ]
        series.append(Series(name, "dots", points))
    note = f"Scores mislead where the intervals keep clear of the diagonal. {_grounds(found)}"
    return Chart("Reliability", "Probability", "Share that is positive", series, note)


def whereabouts(found: Calibration) -> Chart:
    """Return a chart of the items by probability, and of the positives among them if labels show any."""

    def bar(low: float, share: float, of: str) -> Point:
        return Point(low + width / 2, share, tip=f"{low:.3g} to {low + width:.3g}: {share:.1%} of the {of}")

    width = 1 / len(found.histogram)
    items = sum(found.histogram)
    everything = [bar(at * width, size / items, "items") for at, size in enumerate(found.histogram)]
    series = [Series("All items", "bars", everything, faint=True)]
    title = "Where the scores lie"
    note = "From the scores alone. It takes labelled positives to show where those lie."
    if found.hidden_share is not None:
        positives = [bar(bin.low, bin.share_of_positives or 0, "positives") for bin in found.reliability]
        series.append(Series("Positives", "bars", positives))
        title = "Where the positives lie"
        hidden = percent(found.hidden_share)
        note = f"{hidden} of the positives have a probability under 0.1. {_grounds(found)}"
    return Chart(title, "Probability", "Share", series, note, bar_width=width)


def near_zero(found: Calibration) -> Table:
    """Return a table of the lowest scores, where missed positives show and the charts are too coarse."""
    rows = [
        {
            "Probability": Cell(f"{bin.low:g} to {bin.high:g}"),
            "Labelled": parts.count(bin.labeled),
            "Claimed rate": parts.number(f"{bin.mean_score:.3%}"),
            "Found rate": parts.number(
                f"{bin.positive_rate:.3%}",
                "[{}%, {}%]".format(*Digits().bounds(100 * bin.rate_low, 100 * bin.rate_high)),
            ),
            "Share of all positives": parts.number(percent(bin.share_of_positives)),
        }
        for bin in found.reliability_near_zero
    ]
    note = _grounds(found) if found.biased else "Rests on: labels."
    return Table("Positives among the lowest scores", rows, note)
