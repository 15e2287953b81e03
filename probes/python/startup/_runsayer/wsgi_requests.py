"""Makes a call of each request that a WSGI application answers."""

from __future__ import annotations

import _io

from _runsayer import native
from _runsayer.http_exchange import NUMBER_HEADER, Body, Exchange, escaped, is_number, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Environ = dict[str, Any]
    Application = Callable[..., Iterable[bytes]]

NUMBER_KEY = "HTTP_" + NUMBER_HEADER.upper().replace("-", "_")


class CopiedInput:
    """Stands before a request's stream, and notes what the application reads."""

    def __init__(self, stream: Any, body: Body) -> None:
        self._stream, self._body = stream, body

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        if name not in ("read", "read1", "readline", "readlines", "readinto"):
            return found

        def read(*arguments: Any, **named: Any) -> Any:
            result = found(*arguments, **named)
            size = next(iter((*arguments, *named.values())), None)
            piece = arguments[0][: result or 0] if name == "readinto" else result
            self._body.add(b"".join(piece) if name == "readlines" else piece)
            takes_all = size in (None, -1) and name in ("read", "readlines")
            self._body.is_whole |= takes_all or (not result and size != 0)
            return result

        return read

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readline, b"")


class ResponseBody:
    """The application works on while its body is read, and the reader's own code runs between."""

    def __init__(self, body: Iterable[bytes], exchange: Exchange) -> None:
        self.body, self.exchange = body, exchange
        self.pieces: Iterator[bytes] | None = None
        self.is_reading = False

    def __iter__(self) -> ResponseBody:
        return self

    def __next__(self) -> bytes:
        exchange, outer = self.exchange, native.current_call()
        native.enter_call(exchange.call)
        self.is_reading = True
        try:
            if self.pieces is None:
                self.pieces = iter(self.body)
            piece = next(self.pieces)
        except StopIteration:
            exchange.sent.is_whole = True
            exchange.end()
            raise
        except BaseException as error:
            end_with_error(exchange, error)
            raise
        finally:
            self.is_reading = False
            native.enter_call(outer)
        exchange.sent.add(piece)
        # A test client reads no further than it must.
        if exchange.sent.is_whole:
            exchange.end()
        return piece

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("body"), name)

    def close(self) -> None:
        # Django's test client closes a response from within its last step.
        if not self.is_reading:
            self.exchange.end()
        getattr(self.body, "close", lambda: None)()

    def __del__(self) -> None:
        self.exchange.end()


def end_with_error(exchange: Exchange, error: BaseException) -> None:
    # A server sends no status before the first bytes of the body, and so can still send its own.
    if not exchange.sent.size:
        exchange.response = {}
    exchange.end(error)


def begin(environ: Environ) -> Exchange:
    headers = [
        (key.removeprefix("HTTP_").lower().replace("_", "-"), text_of(value))
        for key, value in environ.items()
        if (key.startswith("HTTP_") and not key.startswith(("HTTP_CONTENT_T", "HTTP_CONTENT_LE")))
        or key in ("CONTENT_TYPE", "CONTENT_LENGTH")
        if value != ""
    ]
    environ.pop(NUMBER_KEY, None)
    path = escaped(text_of(environ.get("SCRIPT_NAME", "")) + text_of(environ.get("PATH_INFO", "")))
    query = text_of(environ.get("QUERY_STRING", ""))
    exchange = Exchange(str(environ.get("REQUEST_METHOD", "GET")), path or "/", query, headers)
    stream, body = environ.get("wsgi.input"), exchange.received
    if stream is not None and not body.is_whole:
        environ["wsgi.input"] = with_body_noted(stream, exchange)
    exchange.begin()
    return exchange


def with_body_noted(stream: Any, exchange: Exchange) -> object:
    body = exchange.received
    if type(stream) is _io.BytesIO:
        body.add(stream.getvalue()[stream.tell() :][: body.length])
        body.is_whole = True
        return stream
    if not exchange.reads_early:
        return CopiedInput(stream, body)
    try:
        while not body.is_whole and (piece := stream.read((body.length or 0) - body.size)):
            body.add(piece)
    except Exception:  # The application meets the same error, if it reads.
        return stream
    return _io.BytesIO(b"".join(body.pieces))


def answer(
    application: Application, environ: Environ, start_response: Callable[..., Any]
) -> Iterable[bytes]:
    if native.current_call():
        return application(environ, start_response)
    exchange = begin(environ)

    def start(status: str, headers: list[tuple[str, str]], *rest: object, **named: object) -> Any:
        write = start_response(status, headers, *rest, **named)
        code = str(status)[:3]
        pairs = [(text_of(name), text_of(value)) for name, value in headers]
        exchange.respond(int(code) if is_number(code) else 0, pairs)

        def write_noted(piece: bytes) -> object:
            exchange.sent.add(piece)
            return write(piece)

        return write_noted

    try:
        body = application(environ, start)
    except BaseException as error:
        end_with_error(exchange, error)
        raise
    finally:
        native.enter_call(0)
    # A server takes the length of a list for that of the response.
    if isinstance(body, (list, tuple)):
        for piece in body:
            exchange.sent.add(piece)
        exchange.sent.is_whole = True
        exchange.end()
        return body
    return ResponseBody(body, exchange)


def recorded(application: Application, is_served: bool = False) -> Application:
    """A server's thread may have been started in another request, and is no part of that."""

    def record_request(environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        if is_served:
            native.enter_call(0)
        return answer(application, environ, start_response)

    return record_request
