"""The commands and their help."""

from pathlib import Path
from typing import Any

import click

from fhat import __version__
from fhat.cli.options import OF_SEVERAL, SECTIONS, options_of
from fhat.cli.serve import serve

_STATUSES = (
    "Exit status: 0 done or pass, 1 fail or alarm, 2 bad usage or input, 3 undecided, 4 any other error."
)
_TABLE = """
FILE is a table with a `score` column, and perhaps `id`, `label` and `category`: CSV, TSV, Parquet, JSON,
JSON Lines or xlsx, gzipped or not. With - it is standard input.
"""
_HELP = {
    "estimate": f"""How good is this classifier, and how sure are we?
{_TABLE}
\b
  fhat estimate scores.csv
  fhat estimate scores.csv --reference test-set.csv
""",
    "gate": f"""May it ship? Exits with 0 pass, 1 fail or 3 undecided.
{_TABLE}
\b
  fhat gate test-set.csv --require f1=0.8 --sampling random
  fhat gate scores.csv --require f1=0.8 --plan plan.json --labels labels.csv
""",
    "choose": f"""Which of these should ship, and at which threshold?

Each FILE or NAME=FILE is a candidate, scored on the same items. Without --threshold, the best threshold that
passes is searched for. It exits as a gate does.
{_TABLE}
\b
  fhat choose a.csv b.csv --require precision=0.9 --maximize recall --sampling random
  fhat choose test-set.csv --require precision=0.99,recall=0.95 --review search --sampling random
""",
    "plan": f"""Which items should we label? Writes a plan and a work list.

Fill in the work list's `label` column from the top, and give both files to `fhat gate`. No file is
overwritten. With --format json, only the files that you name are written. With several files, or with
--maximize or --minimize, the plan is for `fhat choose`.
{_TABLE}
\b
  fhat plan scores.csv --require f1=0.8
  fhat plan scores.csv --budget 300 --work-list labels.xlsx
""",
    "label": f"""Label in the browser until there is a verdict, and exit as the gate does.

It makes a plan and a work list, or goes on with those that are there. FILE may also be the folder of
`fhat audit`, whose oldest open day is then labelled.
{_TABLE}
\b
  fhat label scores.csv --require f1=0.8
  fhat label scores.csv --require recall=0.9 --images photos
""",
    "calibrate": f"""What probability does a score stand for?
{_TABLE}
\b
  fhat calibrate test-set.csv --sampling random --save calibrator.json
""",
    "matrix": f"""Which categories reach each precision and recall?

Several files, each FILE or NAME=FILE, are compared as systems.
{_TABLE}
\b
  fhat matrix scores.csv --sampling random
  fhat matrix old=v1.csv new=v2.csv --labels labels.csv --sampling random
""",
    "backtest": """How wrong were past estimates, once the truth came in?

FILE is a table with the columns `estimate` and `truth`, and perhaps `method`, `category`, `trial`, `low`
and `high`.

\b
  fhat backtest runs.csv --min 0.8
""",
    "trend": """How is it doing over time? Exits with 1 on an alarm.

It exits with 3 if there is no alarm but it cannot vouch for the model, as when audits have stopped. Each FILE
holds records, as `fhat estimate --record` writes them. Name older files first: a batch's later labels replace
its earlier ones.

\b
  fhat estimate scores.csv --time 2026-01-31 --record records.jsonl
  fhat trend records.jsonl --require precision=0.85 --window 7d
""",
}


class _Route(click.Command):
    def __init__(self, name: str) -> None:
        files = click.Argument(
            ["files"],
            nargs=-1,
            required=True,
            metavar="FILE..." if name in (*OF_SEVERAL, "label", "trend") else "FILE",
        )
        options = [option.parameter() for option in options_of(name).values()]
        summary = _HELP[name].partition("\n")[0]
        super().__init__(name, params=[files, *options], help=_HELP[name], short_help=summary)

    def invoke(self, ctx: click.Context) -> Any:
        if self.name == "label":
            from fhat.cli.label.command import label

            return label(ctx.params)
        from fhat.cli.run import run

        return run(str(self.name), ctx.params)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {parameter.name: parameter.get_help_record(ctx) for parameter in self.params}
        for title, options in SECTIONS.items():
            rows = [
                record
                for option in options
                if option.is_of(str(self.name)) and (record := records[option.name])
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


@click.command(short_help="The daily routine of one model. Exits as trend does.")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--url", envvar="FHAT_URL", help="Ask this service.  [default: FHAT_URL, or in process]")
@click.option(
    "--budget",
    envvar="FHAT_AUDIT_LABELS",
    type=click.IntRange(min=1),
    default=10,
    help="Labels a day per category.  [default: FHAT_AUDIT_LABELS, or 10]",
)
def audit(folder: Path, url: str | None, budget: int) -> int:
    """Record each new day in FOLDER/scores, list its items to label, and take in those in FOLDER/labelled.

    Run it as often as you like. It exits as `fhat trend` does, or with 2 if a file could not be used and
    there is no alarm.
    """
    from fhat.cli.audit import audit

    return audit(folder, url, budget)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=[*map(_Route, _HELP), audit, serve],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=_STATUSES,
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def fhat() -> None:
    """How good is a classifier, and may it ship? Answers from its scores and few or no labels."""
