import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fhat.web.series import Dropped, Group, SeriesStore


def group(name, value, basis="labels"):
    return Group("written", {"model": name}, {"basis": basis}, {"low": value, "high": value})


def samples(store, gauge):
    text = "".join(store.lines().get(gauge, []))
    return [
        (each.labels, each.value)
        for family in text_string_to_metric_families(text)
        for each in family.samples
    ]


def test_series_are_capped_across_stores_and_expire(tmp_path, monkeypatch):
    now = [100.0]
    monkeypatch.setattr("fhat.web.series.time", SimpleNamespace(time=lambda: now[0]))
    one, other = (SeriesStore(tmp_path / "s", capacity=7, lifetime=60) for _ in range(2))
    assert one.write([group("a", 0.1)]) == Dropped()
    assert other.write([group("b", 0.2), group("c", 0.3)]) == Dropped(own=3)
    now[0] = 150
    assert other.write([group("a", 0.4, "scores")]) == Dropped()  # Full, but what is there stays current.
    assert sorted(value for _, value in samples(one, "low")) == [0.2, 0.4]
    now[0] = 161
    assert samples(one, "written") == [({"model": "a", "basis": "scores"}, 150)]
    assert one.write([group("c", 0.3)]) == Dropped()


def test_production_goes_first_and_then_the_models_share(tmp_path):
    store = SeriesStore(tmp_path / "s", capacity=10, lifetime=60)

    def write(model, stage, size):
        keys = ({"model": model, "stage": stage, "category": str(at)} for at in range(size))
        dropped = store.write([Group("written", key, {}, {}) for key in keys])
        return dropped, Counter(labels["model"] for labels, _ in samples(store, "written"))

    assert write("huge", "candidate", 50) == (Dropped(own=40), {"huge": 10})
    assert write("small", "candidate", 3) == (Dropped(others=3), {"huge": 7, "small": 3})
    assert write("live", "production", 6) == (Dropped(others=6), {"huge": 2, "small": 2, "live": 6})
    assert write("huge", "candidate", 50) == (Dropped(own=48), {"huge": 2, "small": 2, "live": 6})
    assert write("wide", "production", 50) == (Dropped(45, 5), {"live": 5, "wide": 5})


@pytest.mark.parametrize("name", ['a"} 1\nb{c="', "back\\slash\\n", "日本語 🙂", "tab\t'", "007", "null"])
def test_names_stay_text(tmp_path, name):
    store = SeriesStore(tmp_path / "s", 10, 60)
    store.write([group(name, 0.1 + 0.2)])
    assert samples(store, "low") == [({"model": name, "basis": "labels"}, 0.1 + 0.2)]


def test_a_scrape_never_mixes_two_writes(tmp_path):
    store, stop, seen = SeriesStore(tmp_path / "s", 100, 60), threading.Event(), set()

    def write(value):
        while not stop.wait(0.0005):
            value += 2
            store.write([group("a", value), group("b", value)])

    store.write([group("a", 0), group("b", 0)])
    with ThreadPoolExecutor(2) as threads:
        writers = [threads.submit(write, first) for first in (0, 1)]
        try:
            while len(seen) < 100 and not any(writer.done() for writer in writers):
                lines = store.lines()
                (value,) = {line.split()[-1] for line in lines["low"] + lines["high"]}
                seen.add(value)
        finally:
            stop.set()
    assert [writer.result() for writer in writers] == [None, None]
