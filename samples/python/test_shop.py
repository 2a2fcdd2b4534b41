"""Holds the events of shop.py to order.gt. Run it with `pytest`."""

from collections.abc import Iterator
from pathlib import Path

import gtc
import pytest
from shop import Shop

ORDER = gtc.load(Path(__file__).with_name("order.gt"))


@pytest.fixture
def shop() -> Iterator[Shop]:
    """A test fails at the first event that breaks the spec, or if it leaves an order open."""
    monitor = ORDER.monitor()
    yield Shop(listener=monitor.require)
    monitor.require_end()


def test_the_spec_is_sound() -> None:
    assert (report := ORDER.check()), report.text


def test_paying_in_parts(shop: Shop) -> None:
    shop.order(30)
    shop.pay(10)
    shop.end_day()
    shop.pay(20)
    shop.end_day()


def test_the_spec_finds_the_fault(shop: Shop) -> None:
    shop.order(30)
    with pytest.raises(gtc.Violation, match="pay needs `amount <= due`"):
        shop.pay(50)
    shop.pay(30)
    shop.end_day()
