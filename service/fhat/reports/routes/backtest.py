"""How wrong each method was, against the truth."""

from collections.abc import Iterator, Sequence

from fhat.operations.backtest import BacktestAnswer, CategoryErrors, MethodRecord
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Chart, Fold, Point, Report, Row, Section, Series, Span, Table
from fhat.reports.words import counted, decimal, percent


def _errors(records: Sequence[MethodRecord | CategoryErrors], whose: str) -> list[Row]:
    """Return a row of errors for each method or category, with bars that share an axis."""
    reach = parts.reach(record.mean_absolute_error for record in records)

    def bar(value: float | None, least: float) -> Cell:
        if value is None:
            return Cell("undefined")
        span = Span(value, min(value, 0), max(value, 0), "labels", least=least, most=reach, is_bar=True)
        return Cell(decimal(value, signed=least < 0), span=span)

    return [
        {
            whose: Cell(record.name),
            "Runs": parts.count(record.runs),
            "Bias": bar(record.bias, -reach),
            "Absolute error": bar(record.mean_absolute_error, 0),
            "SD": parts.number(decimal(record.mean_sd if isinstance(record, MethodRecord) else record.sd)),
        }
        for record in records
    ]


def _tables(answer: BacktestAnswer) -> list[Table]:
    methods = answer.methods
    errors = _errors(methods, "Method")
    losses = [
        {
            "Method": Cell(method.name),
            "Expected loss": parts.number(decimal(method.expected_loss)),
            "Bad deploys": parts.number(decimal(method.bad_deploy)),
            "Missed deploys": parts.number(decimal(method.missed_deploy)),
            "Observed loss": parts.number(decimal(method.observed_loss)),
        }
        for method in methods
    ]
    coverages = [
        {
            "Method": Cell(method.name),
            "Runs": parts.count(found.runs),
            "Covered": parts.number(f"{found.share:.1%}"),
            "Too high": parts.count(found.too_high),
            "Too low": parts.count(found.too_low),
            "Mean width": parts.number(decimal(found.mean_width)),
        }
        for method in methods
        if (found := method.coverage)
    ]
    tests = [
        {
            "Method": Cell(test.a),
            "Against": Cell(test.b),
            "Wins": parts.count(test.wins),
            "Losses": parts.count(test.losses),
            "Ties": parts.count(test.ties),
            "Unpaired": parts.count(test.unpaired),
            "p": parts.p_value(test.p_value),
        }
        for test in answer.sign_tests
    ]
    return [
        Table(
            "Errors",
            errors,
            "An error is the estimate minus the truth. The bias is its mean, and above 0 is optimistic. "
            "SD is how much the estimates vary from trial to trial.",
        ),
        Table(
            f"Decisions at a minimum of {answer.min:g}",
            losses,
            "The chance of a wrong decision, if a model ships when its bare estimate reaches the minimum. "
            "A bad deploy ships a model that is under the minimum, and a missed one holds back a good one.",
        ),
        Table("Intervals", coverages, "Covered: the interval held the truth. Too high: it lay wholly above."),
        Table(
            "Sign tests",
            tests,
            "A win is a pair of runs in which the first method had the smaller absolute error. "
            "p is not corrected for the number of tests.",
        ),
    ]


def _loss_chart(answer: BacktestAnswer) -> Iterator[Chart]:
    curves = {
        method.name: sorted(
            (
                {at.min: at.expected_loss for at in method.loss_curve} | {answer.min: method.expected_loss}
            ).items()
        )
        for method in answer.methods
        if method.loss_curve and method.expected_loss is not None
    }
    series = [
        Series(name, "line", [Point(x, y, tip=f"{name}, at {x:g}: {percent(y)}") for x, y in points])
        for name, points in curves.items()
        if points
    ]
    if series:
        top = parts.reach(point.y for line in series for point in line.points)
        yield Chart(
            "Expected loss by minimum",
            "Minimum",
            "Chance of a wrong decision",
            series,
            "Lower is better.",
            top,
        )


def report(answer: BacktestAnswer) -> Report:
    methods = answer.methods
    summary = "No run has both an estimate and a truth."
    if measured := [method for method in methods if method.runs]:
        best = min(measured, key=lambda method: method.mean_absolute_error or 0)
        which = "The smallest" if len(measured) > 1 else "The"
        summary = (
            f"{which} mean absolute error is {decimal(best.mean_absolute_error)}, of '{best.name}', "
            f"with a bias of {decimal(best.bias, signed=True)} over {counted(best.runs, 'run')}."
        )

    def folds() -> Iterator[Fold]:
        for method in measured:
            rows = _errors(method.categories, "Category")
            yield Fold(method.name, [], [Table("Errors by category", rows)])

    return Report(
        title="Backtest",
        summary=summary,
        facts=[
            counted(len(methods), "method"),
            counted(sum(method.runs + method.undefined_runs for method in methods), "run"),
        ],
        notices=parts.notices((), methods, "methods"),
        sections=[
            Section("Methods", [*_tables(answer), *_loss_chart(answer)]),
            Section("Each method", [], folds=folds),
        ],
    )
