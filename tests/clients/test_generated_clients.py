"""Clients that are generated from `openapi.yaml` get the answers that raw JSON gets."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fhat.operations import ROUTES
from fhat.web import examples
from tests.server import call, running_server
from tests.tools import program

pytestmark = pytest.mark.slow

CONTRACT = Path(__file__).parents[2] / "openapi.yaml"
RNG = np.random.default_rng(0)
TRUTH = (RNG.random(600) < 0.4).astype(int).tolist()
SCORES = (np.array(TRUTH) * 4 - 2 + RNG.normal(size=600)).round().tolist()  # Many are -0.0.
BATCH = {"scores": SCORES, "scale": "logit", "require": {"f1": 0.5}}
NODE_PACKAGES = ("openapi-typescript@7", "openapi-fetch@0.17", "typescript@5", "@types/node@20")


@pytest.fixture(scope="module")
def url():
    with running_server(FHAT_WORKERS=1) as url:
        yield url


def raw(url, route, body):
    status, _, answer = call(f"{url}/v1/{route}", body)
    assert status == 200, answer
    return json.loads(answer)


def labels_for(index):
    return {"index": index, "value": [TRUTH[at] for at in index]}


def raw_answers(url, budget, batch=BATCH):
    plan = raw(url, "plan", batch | {"budget": budget})
    labels = labels_for(plan["categories"][0]["indices"])
    return plan, raw(url, "gate", batch | {"labels": labels, "plan": plan["plan"]})


@pytest.fixture(scope="module")
def python(tmp_path_factory, url):
    """Calls a route with an object of the generated types, which it gives as `models`."""
    folder, programs = tmp_path_factory.mktemp("python"), Path(sys.executable).parent
    command = [programs / "openapi-python-client", "generate", "--path", CONTRACT, "--meta", "none"]
    subprocess.run([*command, "--output-path", folder / "generated_fhat"], check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        client = importlib.import_module("generated_fhat").Client(url, httpx_args={"trust_env": False})

        def ask(route, body):
            return importlib.import_module(f"generated_fhat.api.questions.{route}").sync(
                client=client, body=body
            )

        ask.models = importlib.import_module("generated_fhat.models")
        with client:
            yield ask


@pytest.mark.parametrize("route", ROUTES)
def test_python_gets_every_examples_answer(python, url, route):
    for body in examples.BODIES[route].values():
        answer = python(route, getattr(python.models, f"{route.title()}Request").from_dict(body))
        assert answer == getattr(python.models, f"{route.title()}Answer").from_dict(raw(url, route, body))


@pytest.mark.parametrize("budget", [None, 150])
def test_python_plans_and_gates(python, url, budget):
    models = python.models
    plan = python("plan", models.PlanRequest.from_dict(BATCH | {"budget": budget}))
    request = models.GateRequest.from_dict(BATCH | {"labels": labels_for(plan.categories[0].indices)})
    request.plan = plan.plan
    assert (plan.to_dict(), python("gate", request).to_dict()) == raw_answers(url, budget)


def test_python_sends_nothing_that_its_caller_did_not_set(python):
    assert python.models.GateRequest().to_dict() == python.models.BatchRequest().to_dict() == {}


@pytest.fixture(scope="module")
def typescript(tmp_path_factory):
    """The folder of the program, which has passed the strict type checker."""
    folder = tmp_path_factory.mktemp("typescript")
    shutil.copy(Path(__file__).with_name("plan_then_gate.ts"), folder)
    (folder / "package.json").write_text('{"type": "module"}')
    for command in (
        [program("npm"), "install", "--no-audit", "--no-fund", *NODE_PACKAGES],
        ["node_modules/.bin/openapi-typescript", CONTRACT, "-o", "contract.d.ts"],
        ["node_modules/.bin/tsc", "--strict", "--module", "nodenext", "plan_then_gate.ts"],
    ):
        subprocess.run(command, cwd=folder, check=True, env=os.environ | {"REDOCLY_TELEMETRY": "off"})
    return folder


@pytest.mark.parametrize("budget", [None, 150])
def test_typescript_plans_and_gates(typescript, url, budget):
    given = json.dumps({"url": url, "scores": SCORES, "truth": TRUTH, "budget": budget})
    command = [program("node"), "plan_then_gate.js"]
    printed = subprocess.run(
        command, cwd=typescript, input=given, text=True, check=True, stdout=subprocess.PIPE
    )
    answers = json.loads(printed.stdout)
    assert (answers["plan"], answers["gate"]) == raw_answers(url, budget)
