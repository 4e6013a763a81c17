"""A cap on the tokens of one run, for servers that charge for them."""

from collections.abc import Iterator
from typing import TypeVar

from satdyn.backends.contract import Request
from satdyn.rollout.drive import Reply

Item = TypeVar("Item")

# What a request is expected to cost until one has ended, where no limit says.
_FIRST_GUESS = 4096


def cost_of(request: Request, reply: Reply) -> int:
    """Tokens in and out. Where a server counts none, three characters make one."""
    sent = sum(len(message["content"]) for message in request.messages)
    received = len(reply.response) + len(reply.reasoning or "")
    return (reply.finish.n_prompt_tokens or sent // 3) + (reply.finish.n_tokens or received // 3)


class TokenBudget:
    """Counts prompt and output tokens, and holds back room for the requests in flight.

    A request is never cut short, since that would turn it into a failure of the model. So the
    last one may pass the cap.
    """

    def __init__(self, cap: int | None, max_tokens: int | None) -> None:
        self._cap = cap
        self._guess = max_tokens or _FIRST_GUESS
        self._largest_cost = self._spent = self._in_flight = 0

    def admit(self, items: Iterator[Item]) -> Iterator[Item]:
        """Ends for a consumer that finds no room, but not for the others that share it."""
        return items if self._cap is None else _Admitted(self, items)

    def reserve(self) -> bool:
        assert self._cap is not None
        held = self._in_flight * max(self._largest_cost, self._guess)
        room = self._spent + held < self._cap
        self._in_flight += room
        return room

    def settle(self, cost: int) -> None:
        self._spent += cost
        self._largest_cost = max(self._largest_cost, cost)
        self._in_flight -= 1


class _Admitted(Iterator[Item]):
    def __init__(self, budget: TokenBudget, items: Iterator[Item]) -> None:
        self._budget, self._items = budget, items

    def __next__(self) -> Item:
        if not self._budget.reserve():
            raise StopIteration
        return next(self._items)
