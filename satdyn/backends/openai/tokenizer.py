"""Use a server's own chat template and tokenizer, which continuing a reply needs."""

from typing import Any, NamedTuple

from satdyn.backends.contract import RequestFailed
from satdyn.backends.openai.connection import Connection
from satdyn.backends.openai.hosts import Fields, Host


class Rendered(NamedTuple):
    # None where the server gives only the tokens.
    text: str | None
    tokens: list[int]


class ServerTokenizer:
    def __init__(self, connection: Connection, host: Host, model_id: str) -> None:
        self._connection = connection
        self._route = host.render_route
        self._model_id = model_id

    async def render(self, chat: Fields) -> Rendered | None:
        """The prompt that the body of a chat request becomes. None where the server cannot tell."""
        if self._route is None:
            return None
        chat = {
            k: chat[k] for k in ("messages", "chat_template_kwargs", "chat_template") if k in chat
        }
        answer = await self._ask(self._route, **chat, add_generation_prompt=True)
        if self._route == "apply-template":
            text = answer.get("prompt")
            # The text lacks the BOS token, which the server adds as it encodes.
            return Rendered(text, await self.encode(text, add_special=True)) if text else None
        if not answer.get("tokens"):
            return None
        decoded = await self._ask("detokenize", tokens=answer["tokens"], skip_special_tokens=False)
        return Rendered(decoded.get("prompt") or decoded.get("text"), answer["tokens"])

    async def encode(self, text: str, add_special: bool = False) -> list[int]:
        if self._route == "apply-template":
            answer = await self._ask("tokenize", content=text, add_special=add_special)
        else:
            answer = await self._ask("tokenize", prompt=text, add_special_tokens=add_special)
        if "tokens" not in answer:
            raise RequestFailed("the server did not tokenize the text", retry=True)
        return answer["tokens"]

    async def _ask(self, route: str, **body: Any) -> Fields:
        return await self._connection.ask(route, {"model": self._model_id, **body})
