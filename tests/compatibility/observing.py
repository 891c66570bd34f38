"""What a caller can see of the installed release. It uses public surfaces only."""

import contextlib
import inspect
import json
import os
import re
import subprocess
import tempfile
import typing
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml
from prometheus_client.parser import text_string_to_metric_families

import fhat
from tests import command
from tests.compatibility import cases
from tests.compatibility.schemas import without_prose
from tests.server import FHAT, call, running_server

TOKEN = "compatibility"
_FLAG = re.compile(r"^  (?:-\w, )?(--[\w-]+)(?: \[(\w+(?:\|\w+)+)\](?!\S))?", re.MULTILINE)
_COMMAND = re.compile(r"^  (\w+)  ", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    """What one case came to."""

    status: int
    """The HTTP status, or the exit status."""
    signs: list[str]
    """Its media type, its verdict, or the files that it wrote."""
    answer: dict | None = None
    schema: str | None = None
    """The route whose answer that is, or "problem"."""


@contextlib.contextmanager
def service():
    """A `Service`, in an environment whose only setting is its token."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FHAT_")}
    with (
        mock.patch.dict(os.environ, environment | {"FHAT_API_TOKEN": TOKEN}, clear=True),
        running_server(
            FHAT_WORKERS=1, FHAT_API_TOKEN=TOKEN, FHAT_EXPORT_SLICES=1, FHAT_MAX_SERIES=cases.MAX_SERIES
        ) as url,
    ):
        yield Service(url)


class Service:
    """A running server, and the cases of each front end."""

    def __init__(self, url):
        self.url = url

    def _call(self, path, body=None, headers=None):
        return call(self.url + path, body, {"Authorization": f"Bearer {TOKEN}"} | (headers or {}))

    def body(self, name):
        """A JSON request, with its plan, calibrator or records in place."""
        body = dict(cases.JSON_REQUESTS[name])
        for key, value in body.items():
            if key == "records":
                body[key] = [self._answer(each)["record"] for each in value]
            elif isinstance(value, cases.Kept):
                answer = self._answer(value)
                body[key] = answer["plan"] if key == "plan" else answer["categories"][0]["calibrator"]
        return body

    def _answer(self, kept):
        return json.loads(self._call(f"/v1/{kept.route}", kept.body)[2])

    def request(self, name):
        """The outcome of one of `JSON_REQUESTS` or `UPLOADS`."""
        upload = cases.UPLOADS.get(name)
        upload = upload or cases.Upload(f"/v1/{name.split()[0]}", json.dumps(self.body(name)).encode())
        status, headers, data = self._call(upload.path, upload.body, upload.headers)
        media_type = headers.get_content_type()
        if not (media_type.endswith("json") and upload.path.startswith("/v1/")):
            return Outcome(status, [media_type])
        answer = json.loads(data)
        route = upload.path.removeprefix("/v1/").partition("?")[0]
        verdict = [answer["verdict"]] if "verdict" in answer else []
        return Outcome(status, [media_type, *verdict], answer, route if status == 200 else "problem")

    def command(self, name):
        """The outcome of one of `COMMANDS`."""
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for file, data in cases.FILES.items():
                Path(file).write_bytes(data)
            for line in cases.COMMANDS[name].format(url=self.url).split(" && "):
                result = command.fhat(line, stdin=cases.FILES["test.csv"])
                if result.status:
                    break
            written = sorted(set(os.listdir()) - set(cases.FILES))
            if "labels.csv" in written:
                written += [f"column:{column}" for column in command.rows_of("labels.csv")[0]]
        if "--format json" in line and result.out:
            return Outcome(int(result.status), written, result.json, line.split()[0])
        return Outcome(int(result.status), written)

    def openapi(self):
        """The operations by method and path, and the schemas that they name."""
        document = yaml.load(self._call("/openapi.yaml")[2], getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        operations = {
            f"{method.upper()} {path}": _operation(operation)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        }
        named = {name: without_prose(each) for name, each in document["components"]["schemas"].items()}
        return operations, named

    def metrics(self):
        """The type and the label names of each series' name, once a model has had each kind of answer."""
        self.request("estimate with everything")
        self.request("gate pass")
        self.request("trend sound")
        self._call("/v1/gate", cases.JSON_REQUESTS["gate slices"] | {"model": "sliced", "metrics": ["fpr"]})
        families = text_string_to_metric_families(self._call("/metrics")[2].decode())
        return {
            sample.name: {"type": family.type, "labels": sorted(sample.labels)}
            for family in families
            for sample in family.samples
        }


def _operation(operation):
    bodies = operation.get("requestBody", {}).get("content", {})
    answers = operation["responses"]["200"]["content"]
    found = {"takes": list(bodies), "gives": list(answers)}
    for key, content in (("request", bodies), ("answer", answers)):
        if "application/json" in content:
            found[key] = without_prose(content["application/json"]["schema"])
    return found


def members(value):
    """Every (key, value) of a JSON answer, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from members(each)


def notice_codes(answer):
    return {notice["code"] for key, notices in members(answer) if key == "notices" for notice in notices}


def filled_fields(answer):
    return {key for key, value in members(answer) if value not in (None, [], {})}


def flags():
    """Each command's flags as its help lists them, and as `--flag=choice` each of their choices."""
    names = _COMMAND.findall(command.fhat("--help").out.partition("Commands:")[2])
    found = {}
    for name in names:
        listed = _FLAG.findall(command.fhat(name, "--help").out)
        found[name] = [flag for flag, _ in listed]
        found[name] += [f"{flag}={each}" for flag, choices in listed for each in choices.split("|") if each]
    return found


def settings_read(names):
    """Those of the variables whose bad value stops `fhat serve`, and is named as the cause."""
    bad = {name: "" if name == "FHAT_HOST" else "not a number" for name in names}
    done = subprocess.run(
        [*FHAT, "serve"], env=command.environment(**bad), capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2, done.stderr
    return [name for name in names if re.search(rf"\b{name}\b", done.stderr)]


def python_names():
    """The bases of each public exception, and the parameters of each public function and method."""
    found = {}
    for name in fhat.__all__:
        value = getattr(fhat, name)
        if not inspect.isclass(value):
            found[name] = _parameters(value) if callable(value) else {}
        elif issubclass(value, Exception):
            found[name] = {
                "bases": [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]
            }
        else:
            found[name] = {}
    client = fhat.Client("http://127.0.0.1")  # It connects only when it is asked something.
    found["Client"] = _parameters(fhat.Client)
    for name, method in inspect.getmembers(client, callable):
        if not name.startswith("_"):
            found[f"Client.{name}"] = _parameters(method)
    return found


def _parameters(function):
    """`keywords` has those that a typed `**` stands for too."""
    found = {"positional": [], "keywords": [], "required": [], "defaults": {}}
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for typed_dict in typing.get_args(parameter.annotation):
                found["keywords"] += typing.get_type_hints(typed_dict)
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            found["positional"].append(name)
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            found["keywords"].append(name)
        if parameter.default is parameter.empty:
            found["required"].append(name)
        else:
            found["defaults"][name] = parameter.default
    return found
