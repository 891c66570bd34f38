"""What the JSON has of a verdict, the reports have too."""

from xml.etree import ElementTree

import pandas as pd

import fhat
from tests.command import model

TABLE = model()


def test_both_limits_of_one_metric_have_a_row_and_a_case():
    answer = fhat.gate(TABLE, sampling="random", require={"prevalence": 0.01}, at_most={"prevalence": 0.02})
    assert answer.to_frame()["verdict"].dropna().tolist() == ["pass", "fail"]
    names = [
        case.get("name") for case in ElementTree.fromstring(fhat.render(answer, "junit")).iter("testcase")
    ]
    assert len(set(names)) == len(names) == 3


def test_each_doubt_of_several_categories_has_its_advice():
    table = TABLE.assign(sample_weight=1 + TABLE.index % 3 / 2, freq=1 + TABLE.index % 4)
    answer = fhat.gate(pd.concat([table.assign(category=name) for name in "ab"]), require={"f1": 0.5})
    messages = [notice.message for notice in answer.categories[0].notices if notice.code == "column_unused"]
    assert len(messages) == 2
    assert all(message in fhat.render(answer, "junit") for message in messages)


def test_a_trend_shows_the_further_metrics():
    day = fhat.estimate(TABLE, sampling="random", include_record=True, time="2026-01-01")
    answer = fhat.trend([day], metrics=["npv"])
    assert f"{answer.categories[0].pooled.metrics['npv'].value:.3f}" in fhat.render(answer, verbose=True)
