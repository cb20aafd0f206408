"""A chat endpoint in OpenAI's form. This is the only module that sends text out of the owner's systems."""

import ipaddress
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import msgspec

from swkeys.errors import SwkeysError

KEY_VARIABLE = "SWKEYS_LLM_KEY"
Messages = Sequence[Mapping[str, str]]

_MOST_REPLY_BYTES = 1_000_000
_REPLY_TOKENS, _REPLY_TOKENS_WITH_REASONING = 300, 8000
_LONGEST_MESSAGE = 300
# Local servers take any word for a key, and that word may well be a tag.
_SHORTEST_KEY = 10


@dataclass(frozen=True)
class Endpoint:
    """Where the teacher is, and which model it is."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        # The messages don't quote the address, since it may hold a key.
        if not is_sound or not self.url.isprintable():
            raise SwkeysError("--llm-url is not a web address. Give one such as http://localhost:11434/v1.")
        if "@" in parts.netloc:
            raise SwkeysError(f"--llm-url holds a user or password. Put the key in {KEY_VARIABLE} instead.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise SwkeysError(f"{KEY_VARIABLE} has a line break or a character outside ASCII. Copy it again.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_loopback(self) -> bool:
        name = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    @property
    def is_in_the_clear(self) -> bool:
        return urlsplit(self.url).scheme == "http" and not self.is_loopback

    def without_key(self, text: str, shortest: int = 4) -> str:
        """Returns the text with the key hidden, and any values from the address's query."""
        for secret in (self.key, *(value for _, value in parse_qsl(urlsplit(self.url).query))):
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text


class Reply(NamedTuple):
    content: str
    tokens: int | None
    """What the endpoint says that it charged, if it says."""


class Unavailable(SwkeysError):
    """A failure that may pass: a rate limit, a time-out, a server's error or a broken connection."""

    def __init__(self, message: str, delay: float | None = None, *, is_rate_limit: bool = False) -> None:
        super().__init__(message)
        self.delay, self.is_rate_limit = delay, is_rate_limit


class Rejected(SwkeysError):
    """A request that the endpoint won't take, perhaps only because of its document."""


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def parameters_for(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Returns what a first request holds besides the model and the messages."""
    form = {"type": "json_schema", "json_schema": {"name": "tags", "strict": True, "schema": schema}}
    return {"temperature": 0, "max_tokens": _REPLY_TOKENS, "response_format": form}


class Chat:
    """Sends one request at a time from each thread, and learns which parameters the endpoint takes."""

    def __init__(self, endpoint: Endpoint, schema: Mapping[str, Any]) -> None:
        try:
            import openai
        except ImportError:
            raise SwkeysError("Teaching needs the `teach` extra: pip install '.[teach]'.") from None
        self.endpoint, self._parameters = endpoint, parameters_for(schema)
        self._has_answered, self._lock = False, threading.Lock()
        parts = urlsplit(endpoint.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        # The client would send what the owner has set for OpenAI, such as its headers, to any host.
        for_openai = {name: os.environ.pop(name) for name in [*os.environ] if name.startswith("OPENAI_")}
        try:
            self._client = openai.OpenAI(
                base_url=f"{parts.scheme}://{parts.netloc}{path}",
                api_key=endpoint.key or "none",
                default_query=dict(parse_qsl(parts.query)),
                timeout=endpoint.timeout,
                max_retries=0,
                # A redirect, or a proxy before a local model, would take the text to a host nobody agreed to.
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False, trust_env=not endpoint.is_loopback
                ),
            )
        finally:
            os.environ.update(for_openai)

    def complete(self, messages: Messages) -> Reply:
        """Returns the reply. Raises `Unavailable`, `Rejected`, or for a lasting fault `SwkeysError`."""
        while True:
            parameters = self._parameters
            try:
                return self._reply_in(self._post(messages, parameters))
            except Rejected as rejection:
                with self._lock:
                    if parameters is self._parameters:
                        if (fewer := self._without_the_refused(str(rejection))) is None:
                            raise
                        self._parameters = fewer

    def _without_the_refused(self, message: str) -> dict[str, Any] | None:
        """Returns None if no parameter can be the cause. Not every server names the one that it refuses."""
        kept = dict(self._parameters)
        message = message.replace("json_schema", "response_format")
        if not (named := [name for name in kept if name in message]):
            return {} if kept and not self._has_answered else None
        if named[0] == "max_tokens":
            kept["max_completion_tokens"] = _REPLY_TOKENS_WITH_REASONING
        del kept[named[0]]
        return kept

    def _post(self, messages: Messages, parameters: Mapping[str, Any]) -> bytes:
        import httpx2
        import openai

        host, body = self.endpoint.host, b""
        request: dict[str, Any] = {"model": self.endpoint.model, "messages": messages, **parameters}
        try:
            with self._client.chat.completions.with_streaming_response.create(**request) as response:
                for chunk in response.iter_bytes():
                    if len(body := body + chunk) > _MOST_REPLY_BYTES:
                        raise Rejected(f"{host} sent a reply of over {_MOST_REPLY_BYTES:,} bytes.")
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise Unavailable(
                f"{host} did not answer in {self.endpoint.timeout:g} s. Raise --llm-timeout if it is slow."
            ) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            cause = self._quoted(str(error.__cause__ or error))
            raise Unavailable(f"Can't reach {host} ({cause}). Check --llm-url, and that it runs.") from None
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.body, error.response.headers) from None
        return body

    def _failure(self, status: int, body: object, headers: Mapping[str, str]) -> SwkeysError:
        details = body[0] if isinstance(body, list) and body else body  # Gemini's errors are arrays
        details = details.get("error", details) if isinstance(details, dict) else details
        said = details.get("message", details) if isinstance(details, dict) else details
        problem = f"{self.endpoint.host} answered {status}: {self._quoted(str(said or 'no reason'))}."
        if status in (401, 403):
            return SwkeysError(f"{problem} Check the key in {KEY_VARIABLE}.")
        if status == 402 or "insufficient_quota" in str(body):
            return SwkeysError(f"{problem} Check your account's credit.")
        if status in (408, 409, 429) or status >= 500:
            return Unavailable(problem, _delay_in(headers, str(body)), is_rate_limit=status == 429)
        if status in (400, 413, 422):
            return Rejected(problem)
        if status < 400:
            return SwkeysError(f"{problem} Redirects are not followed. Give the final address as --llm-url.")
        return SwkeysError(f"{problem} Check --llm-model, and --llm-url, which usually ends in /v1.")

    def _reply_in(self, body: bytes) -> Reply:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except (ValueError, msgspec.DecodeError, RecursionError):
            said = self._quoted(body.decode(errors="replace"))
            raise Unavailable(
                f"{self.endpoint.host} sent something else than a chat's reply: {said}. Check --llm-url."
            ) from None
        self._has_answered = True
        choice, usage = (completion.choices or [_Choice()])[0], completion.usage or _Usage()
        content = (choice.message and choice.message.content) or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if isinstance(part.get("text"), str))
        if choice.finish_reason == "length" and not content.lstrip().startswith(("{", "`")):
            self._allow_reasoning()
        tokens = usage.total_tokens or (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        return Reply(self.endpoint.without_key(content, _SHORTEST_KEY), tokens if tokens > 0 else None)

    def _allow_reasoning(self) -> None:
        """Allows longer replies.

        A model that thinks first spends a short reply's tokens before it starts on the answer.
        """
        with self._lock:
            if self._parameters.get("max_tokens") == _REPLY_TOKENS:
                self._parameters = self._parameters | {"max_tokens": _REPLY_TOKENS_WITH_REASONING}

    def _quoted(self, said: str) -> str:
        return " ".join(self.endpoint.without_key(said).split())[:_LONGEST_MESSAGE].rstrip(".")


def _delay_in(headers: Mapping[str, str], body: str) -> float | None:
    """Returns the seconds that the endpoint asks us to wait."""
    in_body = re.search(r"retryDelay\W+([\d.]+)s", body)
    stated = (
        (headers.get("retry-after-ms"), 0.001),
        (headers.get("retry-after"), 1),
        (in_body and in_body[1], 1),
    )
    return next(
        (float(value) * unit for value, unit in stated if value and re.fullmatch(r"\d+(\.\d+)?", value)), None
    )
