"""The caveats that only a summary's words carry, so these tests read its English."""

from benchmarks.worlds import ask
from fhat import render
from tests.operations.test_next_step import RANDOM, SCORES


def test_trusted_scores_keep_their_caveat_whatever_the_verdict():
    claimed = ask("estimate", scores=SCORES).overall.f1.value
    near, far = (
        ask("gate", scores=SCORES, trust="scores", require={"f1": claimed + each}) for each in (0, 0.1)
    )
    assert near.summary.startswith("UNDECIDED: Going by the scores")
    assert "this fail holds only if the scores are calibrated" in " ".join(render(far).split())


def test_a_plan_leaves_the_forecast_to_the_gate_once_there_are_labels():
    summary = ask("plan", scores=SCORES, **RANDOM, require={"f1": 0.95}).summary
    assert summary.endswith("so go by the gate's.")


def test_a_plan_says_that_its_forecast_rests_on_unverified_scores():
    assert "nothing has verified" in ask("plan", scores=SCORES[:1500], require={"f1": 0.6}).summary
