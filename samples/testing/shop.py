"""The server of shop.gt. It reads an event on each line, and ends its answer to each with `{}`.

    gtc test shop.gt --play client --speaks turns -- python3 shop.py
"""
import json
import sys
from typing import Any


def say(label: str, **fields: int) -> None:
    print(json.dumps({"label": label, "from": "server", **fields}))


class Shop:
    def __init__(self) -> None:
        self.stock = 5
        self.failures = 0
        self.reserved: dict[int, int] = {}
        self.is_logged_in = False

    def log_in(self, password: str) -> None:
        self.is_logged_in = password == "sesame"
        if self.is_logged_in:
            say("granted")
        else:
            self.failures += 1
            say("denied" if self.failures < 3 else "locked")

    def reserve(self, order: int, items: int) -> None:
        if items > self.stock:
            say("sold_out", id=order)
        else:
            self.stock -= items
            self.reserved[order] = items
            say("held", id=order, left=self.stock)

    def answer(self, event: dict[str, Any]) -> None:
        match event:
            case {"label": "login"} if not self.is_logged_in and self.failures < 3:
                self.log_in(event["password"])
            case _ if not self.is_logged_in:
                say("error")
            case {"label": "reserve", "id": order} if order not in self.reserved:
                if event["items"] > 0:
                    self.reserve(order, event["items"])
            case {"label": "buy", "id": order} if order in self.reserved:
                say("sold", id=order, items=self.reserved.pop(order))
            case {"label": "release", "id": order} if order in self.reserved:
                self.stock += self.reserved.pop(order)
                say("released", id=order)
            case {"label": "quit"} if not self.reserved:
                say("bye")
                sys.exit()
            case _:
                say("error")


def main() -> None:
    shop = Shop()
    say("welcome")
    for line in sys.stdin:
        if event := json.loads(line):
            shop.answer(event)
        print("{}", flush=True)


if __name__ == "__main__":
    main()
