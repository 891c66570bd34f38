"""One function per route, shared by HTTP, the command line and the Python API."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from pydantic import BaseModel

from fhat.operations import backtest, calibrate, choose, estimate, gate, matrix, plan, trend
from fhat.operations.answer import to_json
from fhat.wire import requests
from fhat.wire.backtest import BacktestRequest
from fhat.wire.limits import Limits
from fhat.wire.model import validate
from fhat.wire.trend import TrendRequest

__all__ = ["ROUTES", "Route", "from_json", "route_of", "run", "to_json"]


@dataclass(frozen=True)
class Route:
    """What `POST /v1/<name>` takes, does and returns."""

    request: type[BaseModel]
    function: Callable[[Any, Limits], Any]
    answer: type


ROUTES = {
    "estimate": Route(requests.EstimateRequest, estimate.estimate, estimate.EstimateAnswer),
    "gate": Route(requests.GateRequest, gate.gate, gate.GateAnswer),
    "choose": Route(requests.ChooseRequest, choose.choose, choose.ChooseAnswer),
    "plan": Route(requests.PlanRequest, plan.plan, plan.PlanAnswer),
    "calibrate": Route(requests.CalibrateRequest, calibrate.calibrate, calibrate.CalibrateAnswer),
    "matrix": Route(requests.MatrixRequest, matrix.matrix, matrix.MatrixAnswer),
    "backtest": Route(BacktestRequest, backtest.backtest, backtest.BacktestAnswer),
    "trend": Route(TrendRequest, trend.trend, trend.TrendAnswer),
}


def run(name: str, document: Mapping[str, Any], limits: Limits) -> Any:
    """Return the answer of route `name`, as a frozen dataclass. Raise `InputError` for a bad request."""
    route = ROUTES[name]
    request: Any = validate(route.request, document, limits)
    answer = route.function(request, limits)
    if getattr(request, "input", None) is None:
        return answer
    read = request.input
    if name == "choose":  # A model without a threshold of its own is searched, and has no default.
        cuts = [cut for cut in read.thresholds if (cut.model, cut.source) != ("scores", "default")]
        read = replace(read, thresholds=tuple(cuts))
    return replace(answer, input=read)


def route_of(answer: object) -> str:
    """Return the name of the route that gives such an answer."""
    for name, route in ROUTES.items():
        if isinstance(answer, route.answer):
            return name
    raise TypeError(f"Pass a whole answer, not a {type(answer).__name__}.")


def from_json(name: str, reply: bytes) -> Any:
    """Return the answer of route `name` that came over the wire. For any other, msgspec raises."""
    return plan.decoded(reply) if name == "plan" else msgspec.json.decode(reply, type=ROUTES[name].answer)
