"""Makes a call of each HTTP request that an ASGI application answers, with its later tasks."""

from __future__ import annotations

from _runsayer import native
from _runsayer.http_exchange import NUMBER_HEADER, Exchange, escaped, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any

    Message = dict[str, Any]
    Receive = Callable[[], Awaitable[Message]]
    Send = Callable[[Message], Awaitable[object]]
    Application = Callable[..., Awaitable[object]]


def exchange_of(scope: Message) -> Exchange:
    given = list(scope.get("headers", ()))
    headers = [(text_of(name).lower(), text_of(value)) for name, value in given]
    if "headers" in scope:
        scope["headers"] = [pair for pair in given if pair[0] != NUMBER_HEADER.encode()]
    raw_path = scope.get("raw_path")
    path = text_of(raw_path).partition("?")[0] if raw_path else escaped(scope.get("path", "/"))
    return Exchange(
        scope.get("method", "GET"), path, text_of(scope.get("query_string", "")), headers
    )


async def answer(application: Application, scope: Message, receive: Receive, send: Send) -> object:
    if scope.get("type") != "http" or native.current_call():
        return await application(scope, receive, send)
    exchange = exchange_of(scope)
    early: list[Message] = []

    async def receive_noted() -> Message:
        message = await receive()
        if message["type"] == "http.request":
            exchange.received.add(message.get("body"))
            exchange.received.is_whole |= not message.get("more_body")
        return message

    async def receive_again() -> Message:
        return early.pop(0) if early else await receive_noted()

    async def send_noted(message: Message) -> object:
        if message.get("type") == "http.response.start":
            headers = list(message.get("headers", ()))
            # They may be an iterator, which is now used up.
            message = {**message, "headers": headers}
            pairs = [(text_of(name), text_of(value)) for name, value in headers]
            exchange.respond(int(message["status"]), pairs)
        elif message.get("type") == "http.response.body":
            exchange.sent.add(message.get("body"))
            exchange.sent.is_whole |= not message.get("more_body")
        return await send(message)

    while exchange.reads_early and not exchange.received.is_whole:
        early.append(await receive_noted())
        if early[-1]["type"] != "http.request":
            break
    exchange.begin()
    try:
        return await application(scope, receive_again, send_noted)
    except BaseException as error:
        exchange.end(error)
        raise
    finally:
        exchange.end()


def recorded(application: Application, is_served: bool = False) -> Application:
    """A server may start a request's task from that of the one before, on the same connection."""

    async def record_request(scope: Message, receive: Receive, send: Send) -> object:
        if is_served:
            native.enter_call(0)
        return await answer(application, scope, receive, send)

    return record_request
