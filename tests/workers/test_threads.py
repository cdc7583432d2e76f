import pytest

from ontograft._util.workers import AHEAD, Threads, ahead


def test_results_come_in_the_order_of_their_batches():
    assert list(Threads().map(pow, range(100), 2)) == [number**2 for number in range(100)]


def test_an_error_in_a_batch_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Threads().map(lambda number: 1 / number, [2, 1, 0, 3]))


def test_only_a_few_batches_are_in_flight():
    numbers = iter(range(100))
    assert next(ahead(numbers, threads=2)) == 0
    assert next(numbers) == 2 * AHEAD
