"""A made-up month in production. On day 18 precision falls, and the scores give no sign of it."""

import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np

import fhat

REQUIRE = {"precision": 0.85}
FIRST_DAY, DAYS, BREAKS_ON = date(2026, 3, 1), 30, 18
LABELS_A_DAY, DAYS_LATE = 10, 2


def traffic(rng, is_broken, size=2000):
    """Scores and true labels. Precision is 0.93, or 0.65 once three in ten flagged items are a new kind."""
    scores = 1 / (1 + np.exp(-rng.normal(-6, 10, size)))
    is_new_kind = is_broken & (scores >= 0.5) & (rng.random(size) < 0.3)
    return scores, ((rng.random(size) < scores) & ~is_new_kind).astype(int)


def main(report):
    rng, records, with_labeller = np.random.default_rng(0), [], []
    for number in range(1, DAYS + 1):
        day = FIRST_DAY + timedelta(days=number - 1)
        scores, truth = traffic(rng, number >= BREAKS_ON)
        records.append(fhat.estimate(scores, time=day, include_record=True).record)

        audit = fhat.plan(scores, require=REQUIRE, budget=LABELS_A_DAY, stopping="fixed", seed=number)
        index = list(audit.categories[0].indices)
        labels = {"index": index, "value": truth[index]}
        with_labeller.append({"scores": scores, "time": day, "plan": audit.plan, "labels": labels})
        if len(with_labeller) > DAYS_LATE:
            records.append(fhat.estimate(**with_labeller.pop(0), include_record=True).record)

        trend = fhat.trend(records, require=REQUIRE, window="7d")
        (found,) = trend.categories
        claimed, pooled = found.claimed.precision, found.pooled.precision
        audited = f"{pooled.value:.2f} by {found.labeled} labels" if found.labeled else "no labels yet"
        status = "" if trend.status == "quiet" else f"  {trend.status.upper()}"
        print(f"Day {number:2}: {claimed.value:.2f} by the scores, {audited}{status}")
    report.write_text(fhat.render(trend, "html"), encoding="utf-8")
    print(f"\n{trend.summary}\nThe picture is in {report}.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "month.html"))
