"""A small application that tells a listener of all that happens. It knows nothing of gtc."""

from collections.abc import Callable
from dataclasses import dataclass

DAY = 24 * 3600


@dataclass
class Shop:
    listener: Callable[[dict[str, object]], None]
    now: float = 0
    due: int = 0
    is_paid: bool = False

    def tell(self, label: str, sender: str, receiver: str, **fields: object) -> None:
        self.listener({"label": label, "from": sender, "to": receiver, "time": self.now, **fields})

    def order(self, total: int) -> None:
        self.tell("order", "customer", "shop", total=total)
        self.due = total

    def pay(self, amount: int) -> None:
        # The shop has a fault: it takes more than is due.
        self.tell("pay", "customer", "shop", amount=amount)
        self.due -= amount
        self.is_paid = self.due <= 0

    def end_day(self) -> None:
        self.now += DAY
        if self.is_paid:
            self.tell("ship", "shop", "customer")
            self.is_paid = False
