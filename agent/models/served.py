"""A model behind an OpenAI-compatible endpoint."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import httpx2
import openai
from anyio.from_thread import BlockingPortal, start_blocking_portal

from agent.arguments import load_model_json
from agent.conversation import Conversation, ModelError, Overflow, Reply, RetryableError
from agent.events import Usage, estimate
from agent.models import chat, responses
from agent.models.prices import priced
from agent.models.wire import Json, Wire, mapping, usage_in
from agent.settings import Api, Endpoint
from agent.text import clip

TIMEOUT_SECONDS = 600
RETRIES = 5
_OVERFLOW = re.compile(
    r"maximum context length|context window|context.length.exceeded|prompt is too long|exceed_context_size"
    r"|exceeds the maximum number of tokens|reduce the length",
    re.IGNORECASE,
)
_ADVICE = {
    401: "Check the API key.",
    402: "The account has no credit.",
    403: "Check that the key may use this model.",
    404: "Check the model's name, and the base URL, which usually ends in /v1.",
}


def api_key(endpoint: Endpoint) -> str:
    """OpenAI's own variable serves only OpenAI's own address, so that it is never sent to another host."""
    names = ["LLM_API_KEY" if endpoint.api_key_env is None else endpoint.api_key_env]
    if endpoint.api_key_env is None and not endpoint.base_url:
        names.append("OPENAI_API_KEY")
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


@contextmanager
def connect(endpoint: Endpoint) -> Iterator["ServedModel"]:
    """The client is asynchronous only because that is how a request is really abandoned at a deadline: its own
    timeout is for each read, which a trickled reply never trips."""
    key = api_key(endpoint)
    client = openai.AsyncOpenAI(
        api_key=key or "none",
        base_url=endpoint.base_url or "https://api.openai.com/v1",
        max_retries=0,
        timeout=openai.Timeout(None, connect=20),
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield ServedModel(endpoint, client, portal, key)


class ServedModel:
    def __init__(self, endpoint: Endpoint, client: openai.AsyncOpenAI, portal: BlockingPortal, key: str) -> None:
        self.retries = RETRIES if endpoint.retries is None else endpoint.retries
        self._endpoint, self._client, self._portal, self._key = endpoint, client, portal, key
        api = endpoint.api or (Api.CHAT if endpoint.base_url else Api.RESPONSES)
        self._wire: Wire = chat if api is Api.CHAT else responses

    def reply(self, conversation: Conversation, seconds: float) -> Reply:
        request = {
            **(self._endpoint.parameters or {}),
            "model": self._endpoint.name,
            **self._wire.request(conversation),
        }
        text = self._send(request, min(seconds, self._endpoint.timeout or TIMEOUT_SECONDS), conversation)
        body = _parsed(text)
        counted = usage_in(body)
        if body.get("error") or not (turn := self._wire.turn(body, len(conversation.exchanges))):
            usage = priced(counted, self._endpoint) if counted else Usage(calls=1)
            kind = Overflow if _OVERFLOW.search(text) else RetryableError
            raise kind(f"HTTP 200, but no reply in it: {clip(text, 400)}", usage)
        said, calls, wire = turn
        usage = counted or estimate(len(json.dumps(request)), len(json.dumps(wire)))
        return Reply(said, calls, priced(usage, self._endpoint), wire)

    def _send(self, request: Json, seconds: float, conversation: Conversation) -> str:
        call = self._portal.start_task_soon(self._post, request, seconds)
        try:
            return self._without_key(call.result().text)
        except TimeoutError:
            # The provider has probably read the prompt, and will charge for it.
            usage = priced(estimate(conversation.chars, 0), self._endpoint)
            raise RetryableError(f"no reply within {seconds:.0f} seconds", usage) from None
        except openai.APIConnectionError as error:
            cause = self._without_key(str(error.__cause__ or error))
            raise RetryableError(f"cannot reach {self._client.base_url} ({cause}). Check LLM_BASE_URL.") from None
        except openai.APIStatusError as error:
            raise self._refusal(error.response) from None
        finally:
            call.cancel()

    async def _post(self, request: Json, seconds: float) -> httpx2.Response:
        with anyio.fail_after(seconds):
            return await self._client.post(self._wire.PATH, body=request, cast_to=httpx2.Response)

    def _refusal(self, response: httpx2.Response) -> ModelError:
        status, text = response.status_code, self._without_key(response.text)
        advice = "Set `api: responses` for this model." if "/v1/responses" in text else _ADVICE.get(status, "")
        message = f"HTTP {status}: {clip(text.strip(), 400)} {advice}".strip()
        if status == 413 or (status != 429 and _OVERFLOW.search(text)):
            return Overflow(message)
        if (status not in (408, 409, 429) and status < 500) or "insufficient_quota" in text:
            return ModelError(message)
        error = RetryableError(message)
        wait = response.headers.get("retry-after", "")
        if re.fullmatch(r"\d+(\.\d+)?", wait):
            error.wait = float(wait)
        return error

    def _without_key(self, text: str) -> str:
        """Servers quote a key that they refuse. A very short one is a placeholder, and may be an ordinary word."""
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text


def _parsed(text: str) -> Json:
    try:
        return mapping(load_model_json(text))
    except (ValueError, RecursionError):
        return {}
