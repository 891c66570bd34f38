"""The JSON reader refuses before it decodes, and its slices change nothing."""

import json
import math
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fhat.wire import kinds
from fhat.wire.errors import InputError, TooLarge
from fhat.wire.json_body import read_json
from fhat.wire.limits import Limits
from fhat.wire.model import validate
from fhat.wire.requests import EstimateRequest

MANY = 10**6
LIMITS = Limits(max_rows=1000, max_option_bytes=2**21)


def read(body, limits=LIMITS):
    return validate(EstimateRequest, read_json(body, limits), limits)


def listed(item, times=MANY):
    return b"[" + b",".join([item] * times) + b"]"


def keyed(value, times):
    return b"{" + b",".join(b'"%d" :%s' % (at, value) for at in range(times)) + b"}"


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: b'{"scores":%s}' % listed(b"0"), "FHAT_MAX_ROWS"),
        (lambda: b'{"scores":[%s]}' % listed(b"0"), "FHAT_MAX_ROWS"),
        (lambda: b'{"scores":%s}' % listed(b"[]"), "FHAT_MAX_ROWS"),
        (lambda: b'{"labels":[%s]}' % listed(b'"ab"'), "FHAT_MAX_ROWS"),
        (lambda: b'{"ids":%s}' % listed(b'"\\\\"'), "FHAT_MAX_ROWS"),
        (lambda: b'{"categories":%s}' % keyed(b'{"scores":%s}' % listed(b"0", 1000), 1000), "FHAT_MAX_ROWS"),
        (lambda: b'{"bins":1,"categories":%s}' % keyed(b"{}", 200_000), "FHAT_MAX_CATEGORIES"),
        (lambda: b'{"plan":%s}' % listed(b"[]", 500_000), "FHAT_MAX_OPTION_BYTES"),
        (lambda: keyed(b"0", 200_000), "too many keys"),
        (lambda: b'{"scores":' + b"[" * MANY + b"]" * MANY + b"}", "nested"),
    ],
)
def test_a_costly_body_is_refused_in_little_memory(build, cause):
    body = build()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            read(body)
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


def test_a_million_bad_elements_are_one_fault():
    with pytest.raises(InputError) as refusal:
        read(b'{"scores":%s}' % listed(b'"x"'), Limits())
    assert [fault.pointer for fault in refusal.value.faults] == ["/scores/0"]


names = st.text('",\\[] a', max_size=6)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 1), names, names | st.none() | st.lists(names, max_size=1)), min_size=2),
    st.integers(1, 20),
    st.sampled_from([None, 1]),
)
def test_slices_keep_every_value_and_count_exactly(rows, size, indent):
    scores, ids, labels = map(list, zip(*rows, strict=True))
    body = json.dumps({"ids": ids, "labels": labels, "scores": scores}, indent=indent).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kinds, "_SLICE", size)
        request = read(body, Limits(max_rows=len(rows)))
        with pytest.raises(TooLarge, match="`ids`"):
            read(body, Limits(max_rows=len(rows) - 1))
    assert (request.scores.tolist(), request.ids.tolist(), request.labels.column.tolist()) == (
        scores,
        ids,
        labels,
    )


def test_a_fault_in_a_late_slice_keeps_its_position():
    with pytest.raises(InputError) as refusal:
        read(json.dumps({"ids": ["a,b"] * 200_000 + [None]}).encode(), Limits())
    assert refusal.value.faults[0].pointer == "/ids/200000"


@pytest.mark.parametrize(
    ("document", "place", "remedy"),
    [
        ({"require": {"f1": 0.5}, "scores": [0.9, math.nan]}, "/scores/1", "Item 1: NaN"),
        ({"ids": ['a,"]', "b"], "labels": ["x,y", 1, math.nan]}, "/labels/2", "null"),
        (
            {"categories": {"é/": {"scores": [[0, 1], [1, -math.inf]]}}},
            "/categories/é~1/scores/1/1",
            "Item 1",
        ),
        ({"scores": [0.5] * 50_000 + [math.inf]}, "/scores/50000", "Infinity"),
        ({"scores": [], "threshold": math.nan}, "/threshold", "finite"),
    ],
)
def test_pythons_nan_is_named_at_any_depth(document, place, remedy):
    with pytest.raises(InputError, match=remedy) as refusal:
        read(json.dumps(document).encode(), Limits())
    assert (refusal.value.status, refusal.value.faults[0].pointer) == (422, place)
