"""The commands, examples and links of the README and the manual, and the CI jobs, do what they say.

A page's `sh` blocks run in order in one folder, which has the examples and the recipes, beside a running
service. Every command must succeed, unless its line ends in `# exits with N`. The commands in `ONLY_CHECKED`
are the exception: they are checked and not run.
"""

import argparse
import contextlib
import importlib.util
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest
import yaml

from fhat.cli.serve import serve
from fhat.wire.formats.grid import Source
from fhat.wire.limits import Limits
from fhat.wire.policy import read_policy
from tests.command import ROOT, installed, model
from tests.server import running_server
from tests.tools import program

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
ADDRESS = re.compile(r"(?:http://)?(?:127\.0\.0\.1|localhost):8000")
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


@pytest.fixture
def _example_data(_in_an_empty_folder):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "deploy/recipes", "deploy/recipes")


@pytest.fixture(scope="module")
def url():
    with running_server(FHAT_WORKERS=1) as address:
        yield address


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return [
        re.sub(rf"(?m)^{indent}", "", block)
        for indent, named, block in FENCED.findall(text_of(page))
        if named == language
    ]


def _extras_exist(words):
    extras = tomllib.loads(text_of("pyproject.toml"))["project"]["optional-dependencies"]
    for named in re.findall(r"\.\[(.*?)\]", " ".join(words)):
        assert set(named.split(",")) <= set(extras)


def _targets_exist(words):
    subprocess.run([program("make"), "--dry-run", *words[1:]], cwd=ROOT, check=True, capture_output=True)


def _serve_takes(words):
    serve.make_context("serve", words[2:])


def _study_takes(words):
    from studies.__main__ import main

    with contextlib.chdir(ROOT):
        main.commands[words[3]].make_context(words[3], words[4:])


class _ParsedError(Exception):
    """Stops a benchmark once it has read its options."""


def _benchmark_takes(words):
    def parse_and_stop(parser):
        options, unknown = parser.parse_known_args()
        assert not unknown
        assert set(getattr(options, "parts", [])) <= set(parser.get_default("parts") or [])
        raise _ParsedError

    name = words[2]
    found = importlib.util.find_spec(name)
    assert found, name
    if found.submodule_search_locations:
        found = importlib.util.find_spec(f"{name}.__main__")
    if re.search(r"\b(parse_args|arguments)\(", Path(found.origin).read_text("utf-8")):
        with (
            mock.patch.object(sys, "argv", words[2:]),
            mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
            pytest.raises(_ParsedError),
        ):
            runpy.run_path(found.origin, run_name="__main__")


ONLY_CHECKED = {
    r"(python3? -m )?pip install": _extras_exist,
    r"make": _targets_exist,
    r"fhat serve": _serve_takes,
    r"python -m studies": _study_takes,
    r"python -m benchmarks\.\w+": _benchmark_takes,
    r"pytest|\.ci/\w+|docker|kubectl|duckdb|spark-submit": None,
}
"""Commands that install, never end, take minutes or need another system, with the check on their words."""


def runnable(line):
    """The line as the test runs it. One that is only checked is checked here, and comes back empty."""
    command = re.sub(r"^(\w+=\S* +)*(\.venv/bin/)?", "", line)
    for start, check in ONLY_CHECKED.items():
        if re.match(rf"({start})(\s|$)", command):
            words = shlex.split(command, comments=True)
            paths = [word for word in words if re.match(r"(\.ci|deploy|examples|studies|tests)/", word)]
            assert [path for path in paths if not (ROOT / path.partition("::")[0]).exists()] == []
            if check:
                check(words)
            return ""
    if re.match(r"[^#]*\bcurl ", line):
        program("curl")
        assert ADDRESS.search(line), f"The tests reach only the service at localhost:8000: {line}"
    if promised := re.fullmatch(r"(.*\S)\s+# exits with (\d+).*", line):
        return f"status=0; {{ {promised[1]}; }} || status=$?; test $status = {promised[2]}"
    return line


@pytest.mark.usefixtures("_example_data")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] * ("/guides/" in page))
        for page in PAGES
        if blocks(page, "sh")
    ],
)
def test_a_pages_commands_end_as_it_says(page, url):
    strict = 'set -ex; curl() { command curl --fail-with-body "$@"; }'
    for block in blocks(page, "sh"):
        lines = [runnable(line) for line in block.replace("\\\n", "").splitlines()]
        done = installed(ADDRESS.sub(url, "\n".join([strict, *lines])))
        assert done.status == 0, done.err + done.out
        assert "Traceback" not in done.err


def prose_of(page):
    return FENCED.sub("", text_of(page))


def anchors_of(page):
    """Those that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    names = [re.sub(r"\]\(.*?\)|[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    return {f"{name}-{names[:at].count(name)}".removesuffix("-0") for at, name in enumerate(names)}


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not resolves(link)] == []


@pytest.mark.usefixtures("_example_data")
def test_the_python_manual(url):
    names, tracker = {}, mock.MagicMock()
    with mock.patch.dict(sys.modules, mlflow=tracker):
        exec(ADDRESS.sub(url, "\n".join(blocks("docs/guides/python.md", "python"))), names)
    names["test_the_model_may_ship"]()
    assert tracker.log_metrics.call_args.args[0]["passed"] == 1
    assert names["to_label"][0].startswith("img-")


@pytest.mark.usefixtures("_example_data")
def test_the_readmes_answer_is_the_services(url):
    (shown,) = blocks("README.md", "text")
    call = next(block for block in blocks("README.md", "sh") if block.startswith("curl"))
    assert installed(ADDRESS.sub(url, call)).out.startswith(" ".join(shown.split()).removesuffix(" ...}"))


def test_the_manuals_policy():
    (policy,) = blocks("docs/cli.md", "toml")
    assert (
        read_policy(policy.encode(), Source("policy", "fhat.toml", Limits())).categories["billing"].threshold
        == 0.4
    )


def test_the_workflow_passes_actionlint():
    done = subprocess.run(
        [program("actionlint"), ROOT / "examples/ci/github-actions.yml"], capture_output=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("system", ["github-actions", "gitlab-ci"])
def test_a_ci_job_fails_on_a_bad_model_and_keeps_its_reports(system):
    config = yaml.safe_load((ROOT / f"examples/ci/{system}.yml").read_text())
    if system == "gitlab-ci":
        job = config["model-gate"]
        (line,), variables = job["script"], job["variables"]
        kept = [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]]
    else:
        job = config["jobs"]["gate"]
        (line,), variables = [step["run"] for step in job["steps"] if step.get("name") == "Gate"], job["env"]
        kept = [job["steps"][-1]["with"]["path"] + "fhat.html", "summary"]
    model(300).to_csv(variables["SCORES"])
    Path("fhat.toml").write_text('sampling = "random"\nrequire.f1 = 0.99\n')
    assert installed(line, GITHUB_STEP_SUMMARY="summary", **variables).status == 1
    assert all("fail" in Path(path).read_text().lower() for path in kept)


@pytest.mark.parametrize(
    ("choice", "minimum", "status"), [("block", 0.85, 3), ("warn", 0.85, 0), ("warn", 0.99, 1)]
)
def test_the_workflow_can_let_an_undecided_gate_warn(choice, minimum, status):
    job = yaml.safe_load((ROOT / "examples/ci/github-actions.yml").read_text())["jobs"]["gate"]
    (script,) = [step["run"] for step in job["steps"] if step.get("name") == "Gate"]
    model(300).to_csv("scores.csv")
    Path("fhat.toml").write_text(f'sampling = "random"\nrequire.f1 = {minimum}\n')
    variables = job["env"] | {"IF_UNDECIDED": choice, "GITHUB_STEP_SUMMARY": "summary"}
    done = installed(f"set -e\n{script}", **variables)
    assert (done.status, "::warning::" in done.out) == (status, status == 0)
