import gc
import weakref

import numba
import numpy as np

from genewake.inference._struct import Struct, inlined


class Purse(Struct):
    coins: np.ndarray
    coin_count: int
    spent: float

    def __init__(self, coins):
        self.coins, self.coin_count = coins, np.size(coins)

    @inlined
    def price_of(self, coin):
        return self.coins[coin]


class DearPurse(Purse):
    def price_of(self, coin):
        return 10 * self.coins[coin]


class Shopper(Struct):
    purse: Purse
    receipts: np.ndarray

    def __init__(self, purse):
        self.purse, self.receipts = purse, np.zeros(purse.coin_count, np.int32)

    def spend_all(self):
        while self.purse.coin_count:
            self.purse.coin_count -= 1
            price = self.purse.price_of(self.purse.coin_count)
            self.receipts[self.purse.coin_count] = price
            self.purse.spent += price


@numba.njit
def go_shopping(shopper):
    shopper.spend_all()


def test_compiled_code_changes_what_python_would_and_calls_the_subclass():
    for kind, spent in ((Purse, 7.5), (DearPurse, 75)):
        # Every other value, which has to be copied before it can be a pointer.
        compiled, plain = (Shopper(kind(np.array([1.5, 0, 2, 0, 4])[::2])) for _ in range(2))
        go_shopping(compiled)
        plain.spend_all()
        assert (compiled.purse.spent, compiled.purse.coin_count) == (spent, 0)
        assert compiled.receipts.tolist() == plain.receipts.tolist()


def test_a_field_keeps_its_array_alive_and_can_be_replaced():
    shopper = Shopper(Purse(np.ones(3)))
    first = weakref.ref(shopper.purse.coins)
    gc.collect()
    assert first() is not None
    shopper.purse.coins = np.full(3, 2.0)
    go_shopping(shopper)
    assert (shopper.purse.spent, first()) == (6, None)
