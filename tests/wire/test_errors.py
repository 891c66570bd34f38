"""An error keeps its place as data, and is worded from that."""

import pickle

import pytest

from fhat import operations
from fhat.wire.errors import InputError, Spot, TooLarge, path_of, pointer, within
from fhat.wire.limits import Limits
from fhat.words import say
from tests import asking
from tests.tables import document, refusal


def refused(table, **options):
    with pytest.raises(InputError) as caught:
        operations.run("estimate", document(table, options), Limits())
    return caught.value.flaws[0]


def test_one_fault_is_told_by_position_or_by_line():
    placed = refused("Title\nid,score\na,0.5\n\nb,0.1\na,0.2\n")
    assert (placed.message.code, placed.spot) == ("id_twice", Spot("scores", 6, "id"))
    assert placed.message.parameters == {"id": "a", "place": "line 3"}
    sent = asking.refusal("estimate", scores=[0.5, 0.1, 0.2], ids=["a", "b", "a"])
    assert (sent.code, sent.pointer, sent.parameters) == (
        "id_twice",
        "/ids/2",
        {"id": "a", "place": "item 0"},
    )


def test_a_fault_in_a_shared_column_is_told_by_its_cell():
    placed = refused("id,score_a,score_b\nx,0.5,0.5\nx,0.1,0.1\n", task="multilabel")
    assert placed.spot == Spot("scores", 3, "id")


def test_a_fault_among_class_scores_names_its_column():
    placed = refused("score_a,score_b\n0.5,0.5\n0.1,7\n")
    assert (placed.message.code, placed.spot) == ("not_probability", Spot("scores", 3, "score_b"))


def test_an_error_survives_pickling_as_a_worker_of_a_pool_needs():
    error = TooLarge("/counts", say("weights_all_zero"))
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.faults, str(copy)) == (TooLarge, error.faults, str(error))


def test_of_several_classes_without_a_label_the_first_is_named():
    names = "abcdefgh"
    scores = ",".join(f"score_{name}" for name in names)
    reference = f"{scores},{scores.replace('score', 'label')}\n" + "0," * 8 + "," * 7
    said = refusal(f"{scores}\n" + ",".join("0" * 8), {"task": "multilabel"}, reference=reference)
    assert "column 'label_a': cell_empty" in said


def test_a_parts_error_keeps_its_status_and_gains_the_parts_pointer():
    with pytest.raises(TooLarge) as caught, within(pointer("categories", "a/b~")):
        raise TooLarge("/counts", say("weights_all_zero"))
    assert path_of(caught.value.faults[0].pointer) == ["categories", "a/b~", "counts"]
