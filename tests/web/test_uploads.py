import pytest
from werkzeug.exceptions import ServiceUnavailable

from fhat.web.uploads import Pool


def test_a_full_pool_refuses_and_recovers():
    pool = Pool(10, "FHAT_SOMETHING")
    with pool.borrow(6, 6, 0), pool.borrow(4, 4, 0):
        with pytest.raises(ServiceUnavailable, match="FHAT_SOMETHING") as refusal, pool.borrow(1, 1, 0.01):
            pass
        assert refusal.value.retry_after >= 1
    with pytest.raises(KeyError), pool.borrow(10, 10, 0):
        raise KeyError
    with pool.borrow(10, 10, 0):
        pass


def test_uploads_share_the_room_but_never_so_that_none_can_finish():
    room = Pool(10, "")
    with room.borrow(1, 8, 0), room.borrow(3, 8, 0):
        with pytest.raises(ServiceUnavailable), room.borrow(2, 7, 0):  # Then neither could finish.
            pass
        with room.borrow(5, 5, 0):
            pass
