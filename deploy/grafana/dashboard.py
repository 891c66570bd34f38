"""Builds dashboards/fhat.json with Grafana's Foundation SDK: `python deploy/grafana/dashboard.py`."""

import json
from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, statetimeline, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as models

TARGET = Path(__file__).parent / "dashboards" / "fhat.json"
SOURCE = models.DataSourceRef(type_val="prometheus", uid="${datasource}")

LOOKBACK = "1d"
"""How long a value stays on the dashboard after the replica that held it is gone."""
CLOCK_LOOKBACK = "8d"
"""Longer than a replica keeps a series, so that an older value never stands in for one that is gone."""
WINDOW, LEAST = "26h", 200
"""As in rules.yml: the time that the counters are summed over, and the fewest items or labels that are
shown."""

ESTIMATED = "fhat_estimate_timestamp_seconds"
GATED = "fhat_category_verdict_timestamp_seconds"
TRENDED = "fhat_trend_timestamp_seconds"
NAMED, STAGED, CHOSEN = (f"{name}=~`${{{name}:regex}}`" for name in ("model", "stage", "category"))
"""Patterns in raw strings. Grafana's own escaping for a quoted string misreads names with quotes in them."""
MODEL = f"{NAMED}, {STAGED}"
CATEGORY = f"{MODEL}, {CHOSEN}"
KEY = "model, stage, category"


def newest(gauge, clock=ESTIMATED, where=CATEGORY, by=KEY):
    """The value of the latest request, whichever replica answered it."""
    value = f"last_over_time({gauge}{{{where}}}[{LOOKBACK}])"
    written = f"last_over_time({clock}{{{where}}}[{CLOCK_LOOKBACK}])"
    return f"max by ({by}) ({value} and topk by ({by}) (1, {written}))"


def minimum(metric):
    """What the stage's own last gate required, or else the model's last gate at any stage.

    The rules remember it for longer. The rest serves without them.
    """
    gauge = f"fhat_{metric}_required_ratio"
    anywhere = newest(gauge, GATED, f"{NAMED}, {CHOSEN}", "model, category")
    sources = (
        f'fhat:required_ratio:by_stage{{{CATEGORY}, metric="{metric}"}}',
        newest(gauge, GATED),
        f'fhat:required_ratio:newest{{{NAMED}, {CHOSEN}, metric="{metric}"}}',
        anywhere,
    )
    return " or on (model, category) ".join(f"({each} >= 0)" for each in sources)


def counted(name):
    """A counter's rise over all replicas, by basis, with the first batch of each, which increase() misses."""
    (now, before), (began, had_begun) = (
        [f"last_over_time({each}{{{CATEGORY}}}{when})" for when in (f"[{WINDOW}]", f"[1h] offset {WINDOW}")]
        for each in (f"fhat_{name}_total", "fhat_counters_start_timestamp_seconds")
    )
    return f"sum by ({KEY}, basis) ({now} - ({before} and {had_begun} == {began}) or {now})"


def of_all_batches(metric):
    tp, fp, fn = map(counted, ("true_positives", "false_positives", "false_negatives"))
    errors = {"precision": fp, "recall": fn, "f1": f"({fp} + {fn}) / 2"}[metric]
    items, labels = counted("scored_items"), counted("labels")
    by_labels = 'label_replace(vector(1), "basis", "labels", "", "")'
    enough = f"(({items} >= {LEAST} unless on (basis) {by_labels}) or {labels} >= {LEAST})"
    return f"{tp} / ({tp} + {errors}) and {enough}"


def panel(kind, title, description, span, queries):
    built = kind.Panel().title(title).description(description).datasource(SOURCE).span(span).height(8)
    for at, (legend, expr) in enumerate(queries.items()):
        built.with_target(prometheus.Dataquery().ref_id("ABCDE"[at]).expr(expr).legend_format(legend).range())
    return built


def lines(title, description, unit, span, queries):
    legend = common.VizLegendOptions().show_legend(True).display_mode(options.LegendDisplayMode.LIST)
    tooltip = common.VizTooltipOptions().mode(options.TooltipDisplayMode.MULTI)
    built = panel(timeseries, title, description, span, queries).unit(unit).min(0)
    return built.legend(legend).tooltip(tooltip).line_interpolation(options.LineInterpolation.STEP_AFTER)


def style(colour, **custom):
    settings = {"color": {"mode": "fixed", "fixedColor": colour}}
    settings |= {f"custom.{name}": value for name, value in custom.items()}
    return [models.DynamicConfigValue(id_val=name, value=value) for name, value in settings.items()]


def quality(metric, title):
    queries = {
        "estimate": newest(f"fhat_{metric}_ratio"),
        "low": newest(f"fhat_{metric}_low_ratio"),
        "high": newest(f"fhat_{metric}_high_ratio"),
        "minimum": minimum(metric),
        "all batches, by {{basis}}": of_all_batches(metric),
    }
    about = (
        f"The newest batch in its interval, all batches of the last {WINDOW}, and the gate's minimum. "
        "A gap is an undefined value."
    )
    return in_its_band(title, about, queries)


def audited(metric, title):
    ends = {"estimate": "", "low": "_low", "high": "_high"}
    queries = {name: newest(f"fhat_pooled_{metric}{end}_ratio", TRENDED) for name, end in ends.items()}
    about = "The latest trend's pooled estimate in its interval, and the gate's minimum."
    return in_its_band(f"{title}, pooled", about, queries | {"minimum": minimum(metric)})


def in_its_band(title, about, queries):
    return (
        lines(title, about, "percentunit", 8, queries)
        .max(1)
        .override_by_name("estimate", style("blue", lineWidth=2))
        .override_by_name("low", style("blue", lineWidth=0))
        .override_by_name("high", style("blue", lineWidth=0, fillBelowTo="low", fillOpacity=20))
        .override_by_name("minimum", style("red", lineStyle={"fill": "dash", "dash": [10, 10]}))
    )


def states(title, description, span, names, queries):
    shown = {
        value: models.ValueMappingResult(text=text, color=colour) for value, (text, colour) in names.items()
    }
    fixed = dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color("gray")
    built = panel(statetimeline, title, description, span, queries)
    return built.mappings([models.ValueMap(options=shown)]).color_scheme(fixed).merge_values(True)


def model_panels():
    raised = newest("fhat_alarm", "fhat_alarm_timestamp_seconds", MODEL)
    undecided = newest("fhat_undecided", "fhat_alarm_timestamp_seconds", MODEL)
    # NaN, for a model that awaits its first labels, is undecided too.
    doubt = f"0.5 * max((fhat:undecided:newest{{{MODEL}}} or {undecided}) != bool 0)"
    yield states(
        "Alarm",
        "Whether random labels show that any category no longer meets a limit, or the trend cannot vouch "
        "for one. It comes from /v1/trend.",
        8,
        {"0": ("none", "green"), "0.5": ("undecided", "yellow"), "1": ("raised", "red")},
        {"alarm": f"max(fhat:alarm:newest{{{MODEL}}} or {raised}) == 1 or {doubt}"},
    )
    verdicts = {"1": ("pass", "green"), "0": ("undecided", "yellow"), "-1": ("fail", "red")}
    whole = newest("fhat_verdict", "fhat_verdict_timestamp_seconds", NAMED, "model, stage")
    yield states(
        "Verdicts",
        "The latest gate at each stage, and for each chosen category at this stage.",
        8,
        verdicts,
        {"stage {{stage}}": whole, "{{category}}": newest("fhat_category_verdict", GATED)},
    )
    age = f"time() - max by ({KEY}) (max_over_time({ESTIMATED}{{{MODEL}}}[7d]))"
    yield lines(
        "Age of the estimate",
        "Time since the last request, for the five stalest categories.",
        "s",
        8,
        {"{{category}}": f"topk(5, {age})"},
    )


def category_panels():
    for panel_of in (quality, audited):
        yield from (panel_of(title.lower(), title) for title in ("Precision", "Recall", "F1"))
    ranks = {"labels": 3, "reference": 2, "scores": 1, "none": 0}
    latest = f"topk by ({KEY}) (1, last_over_time({ESTIMATED}{{{CATEGORY}}}[{CLOCK_LOOKBACK}]))"
    scale = " or ".join(f'label_replace(vector({n}), "basis", "{name}", "", "")' for name, n in ranks.items())
    ranked = f"({latest} > bool 0) * on (basis) group_left () ({scale})"
    colours = {"labels": "green", "reference": "yellow", "scores": "orange", "none": "gray"}
    yield states(
        "Basis",
        "What the band rests on. `labels` assumes nothing of the scores, `reference` that they mean what "
        "they meant in the reference set, and `scores` that they are calibrated.",
        8,
        {str(rank): (basis, colours[basis]) for basis, rank in ranks.items()},
        {"basis": f"max by ({KEY}) ({ranked})"},
    )
    yield lines(
        "Calibration error and drift",
        "Calibration error needs labels. Drift needs a reference or a calibrator.",
        "percentunit",
        8,
        {"calibration error": newest("fhat_calibration_error_ratio"), "drift": newest("fhat_drift_ratio")},
    )
    yield lines(
        "Items and labels",
        "The size of the latest batch.",
        "short",
        8,
        {"items": newest("fhat_items"), "labelled": newest("fhat_labeled_items")},
    )


def service_panels():
    def rate(counter, by):
        return f"sum by ({by}) (rate({counter}[$__rate_interval]))"

    work = '{route=~"/v1/.*"}'
    buckets = rate(f"fhat_request_duration_seconds_bucket{work}", "le, route")
    latency = {f"p{q} {{{{route}}}}": f"histogram_quantile(0.{q}, {buckets})" for q in (50, 99)}
    lost = {
        "series over the cap": "sum(increase(fhat_dropped_series_total[$__rate_interval]))",
        "failed exports": "sum(increase(fhat_export_errors_total[$__rate_interval]))",
    }
    requests = {"{{status}}": rate(f"fhat_requests_total{work}", "status")}
    replicas = {"{{version}}": "count by (version) (fhat_build_info)"}
    yield lines("Requests", "By status. 503 is load shed.", "reqps", 6, requests)
    yield lines("Latency", "With the upload and the wait for a turn.", "s", 6, latency)
    yield lines("Replicas", "Those that answered the last scrape.", "short", 6, replicas)
    yield lines("Lost metrics", "Above 0, some estimates are missing here.", "short", 6, lost)


def variable(name, where):
    query = dashboard.QueryVariable(name).label(name.title()).datasource(SOURCE)
    query.query(f"label_values({ESTIMATED}{where}, {name})").sort(models.VariableSort.ALPHABETICAL_ASC)
    return query.refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)


def build():
    """The dashboard's JSON."""
    board = dashboard.Dashboard("fhat: classifier quality").uid("fhat").tags(["fhat"])
    board.time("now-7d", "now").refresh("1m").tooltip(models.DashboardCursorSync.CROSSHAIR)
    production = models.VariableOption(text="production", value="production")
    board.with_variable(dashboard.DatasourceVariable("datasource").label("Source").type("prometheus"))
    board.with_variable(variable("model", ""))
    board.with_variable(variable("stage", f"{{{NAMED}}}").current(production))
    board.with_variable(variable("category", f"{{{MODEL}}}").multi(True))
    rows = (
        (dashboard.Row("Model $model"), model_panels()),
        (dashboard.Row("Category $category").repeat("category"), category_panels()),
        (dashboard.Row("Service"), service_panels()),
    )
    ids = iter(range(1, 100))
    for row, panels in rows:
        board.with_row(row.id(next(ids)))
        for each in panels:
            board.with_panel(each.id(next(ids)))
    return json.dumps(board.build(), cls=JSONEncoder, indent=2, sort_keys=True) + "\n"


if __name__ == "__main__":
    TARGET.write_text(build(), encoding="utf-8")
