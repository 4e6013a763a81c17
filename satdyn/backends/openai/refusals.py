"""Decide what an HTTP error means: try again, give up one request, or end the run."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from satdyn.backends.contract import RequestFailed
from satdyn.backends.openai.connection import Connection
from satdyn.errors import UserError

_LONGEST_RETRY_SECONDS = 60
# A rate limit that lifts later than this is a day's quota.
_LONGEST_PAUSE_SECONDS = 900
# With so many refusals and no request accepted, the fault is not in one prompt.
_MAX_REFUSALS = 20
_OVERLOADED = r"(?i)overloaded|high demand|capacity"
_NO_MODEL = r"(?i)pinned to|(invalid|unknown|a valid) model|model.{0,80} not (found|exist)"


class HttpError(NamedTuple):
    status: int
    headers: Mapping[str, str]
    # The whole body, and the message in it.
    body: str
    message: str


class Refusals:
    """Remembers whether any request was accepted, since until then a fault may be in all."""

    def __init__(self, connection: Connection, model_id: str, listed: list[str]) -> None:
        self._connection = connection
        self._model_id = model_id
        self._listed = listed
        self._server = f"The server at {connection.base_url}"
        self._n_refused = 0
        self.accepted_any = False

    def explain(self, error: HttpError, advice: str | None) -> Exception:
        """`advice` names the setting to change, where the error is about one."""
        status, connection = error.status, self._connection
        cause = f"HTTP {status}: {connection.sanitise(error.message)}"
        if status == 401 or (status == 403 and not self.accepted_any):
            problem = "refuses the key in" if connection.has_key else "wants a key. Put it in"
            return UserError(f"{self._server} (HTTP {status}) {problem} {connection.api_key_env}.")
        if status == 402 or (status == 429 and _is_out_of_credit(error)):
            return UserError(f"{self._server} says that the account has no credit left. {cause}")
        if status in (429, 529) or (status == 503 and re.search(_OVERLOADED, error.message)):
            return self._rate_limit(error, cause)
        if 300 <= status < 400:
            return UserError(
                f"{self._server} redirects (HTTP {status}), and a key is sent to no other "
                "address. Give the final one as backend.base_url."
            )
        no_model = status in (404, 405) or (status < 429 and re.search(_NO_MODEL, error.message))
        if no_model and not self.accepted_any:
            return self._unknown_model(cause)
        if status in (404, 408, 409, 425) or status >= 500:
            wait = asked_wait(error.headers, error.body)
            return RequestFailed(cause, retry=True, wait=wait and min(wait, _LONGEST_RETRY_SECONDS))
        if not self.accepted_any:
            self._n_refused += 1
            if advice or self._n_refused >= _MAX_REFUSALS:
                return UserError(f"{self._server} refuses the requests. {cause}\n{advice or ''}")
        return RequestFailed(cause)

    def _rate_limit(self, error: HttpError, cause: str) -> Exception:
        wait = asked_wait(error.headers, error.body)
        # Gemini asks for a wait of seconds even when the quota that it names is the day's.
        if (wait or 0) > _LONGEST_PAUSE_SECONDS or "PerDay" in error.body:
            return UserError(
                f"{self._server} takes no more requests for a long while. {cause}\n"
                "When its quota is renewed, the same command goes on from here."
            )
        return RequestFailed(cause, retry=True, wait=wait, rate_limited=True)

    def _unknown_model(self, cause: str) -> UserError:
        fix = "Check model.id, and backend.base_url, which usually ends in /v1."
        if self._listed:
            names = self._connection.sanitise(", ".join(self._listed[:8]))
            fix = f"Set model.id to a name that it lists: {names}"
        return UserError(f"{self._server} does not serve {self._model_id} there. {cause}\n{fix}")


def _is_out_of_credit(error: HttpError) -> bool:
    if "insufficient_quota" in error.body:
        return True
    # Gemini uses OpenAI's words for an empty account to report its rate limits.
    passing = (
        "RESOURCE_EXHAUSTED" in error.body or asked_wait(error.headers, error.body) is not None
    )
    return "exceeded your current quota" in error.message and not passing


def asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that the server asks us to wait, in a header or, as Gemini does, in the body."""
    try:
        if delay := re.search(r'"retryDelay"\s*:\s*"([\d.]+)s"', body):
            seconds = float(delay[1])
        elif "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif "GMT" in headers["Retry-After"]:
            seconds = parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
        else:
            seconds = float(headers["Retry-After"])
    except (KeyError, ValueError):
        return None
    return None if math.isnan(seconds) else max(seconds, 0)
