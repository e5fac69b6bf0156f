import threading
from itertools import count, islice

import pytest

from gaitprint.core.parallel import cores, limited_to
from gaitprint.core.read_ahead import read_ahead


@pytest.mark.parametrize("ahead", [1, 3, 50])
def test_items_and_an_error_come_in_their_places(ahead):
    def items():
        yield from range(10)
        raise OSError("cut off")

    reader = read_ahead(items(), ahead)
    assert list(islice(reader, 10)) == list(range(10))
    with pytest.raises(OSError, match="cut off"):
        next(reader)


def test_reading_stops_with_the_caller():
    threads, numbers = set(threading.enumerate()), count()
    reader = read_ahead(numbers, 4)
    assert next(reader) == 0
    reader.close()
    assert next(numbers) <= 5
    assert set(threading.enumerate()) <= threads


def test_the_callers_settings_hold_in_the_reader():
    with limited_to(7):
        assert list(read_ahead((cores() for _ in range(2)), 2)) == [7, 7]
