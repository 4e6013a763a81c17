"""A cap on the tokens of one job, for servers that charge for them."""

from satdyn.backends.contract import CHARS_PER_TOKEN, Request
from satdyn.rollout.drive import Reply

# What a request is expected to cost where no `max_tokens` bounds it: at least, and until a first
# reply has shown whether the model thinks at length.
_DEFAULT_COST = 4096
_FIRST_COST = 32_768


def cost_of(request: Request, reply: Reply) -> int:
    """Tokens in and out."""
    sent = sum(len(message["content"]) for message in request.messages)
    received = len(reply.response) + len(reply.reasoning or "")
    n_prompt_tokens = reply.finish.n_prompt_tokens or sent // CHARS_PER_TOKEN
    return n_prompt_tokens + (reply.finish.n_tokens or received // CHARS_PER_TOKEN)


class TokenBudget:
    """Counts prompt and output tokens, and holds back room for the requests in flight.

    A request is never cut short, since that would turn it into a failure of the model. So the
    last one may pass the cap.
    """

    def __init__(self, cap: int | None) -> None:
        self._cap = cap
        self._spent = self._in_flight = 0
        self.expect(None)

    def expect(self, max_tokens: int | None) -> None:
        """Begin requests with this limit. What the job has spent on others still counts."""
        self._expected_cost = max_tokens or _DEFAULT_COST
        self._first_cost = max_tokens or _FIRST_COST
        self._spent_before = self._spent

    def reserve(self) -> bool:
        """Hold room for one more request, if there is any."""
        each = self._expected_cost if self._spent > self._spent_before else self._first_cost
        room = self._cap is None or self._spent + self._in_flight * each < self._cap
        self._in_flight += room
        return room

    def charge(self, cost: int) -> None:
        """Count the tokens of an attempt that gave no reply."""
        self._spent += cost

    def settle(self, cost: int) -> None:
        self._spent += cost
        self._expected_cost = max(self._expected_cost, cost)
        self._in_flight -= 1
