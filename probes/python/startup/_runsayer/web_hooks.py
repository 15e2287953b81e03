"""Finds applications where servers and test clients take them, whatever their framework.

The best-known frameworks are also hooked themselves, for any other server. The outermost hook that
a request passes makes its call.
"""

from __future__ import annotations

from _runsayer import after_import, asgi_requests, native, wsgi_requests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _runsayer.http_exchange import Exchange

    Wrap = Callable[[Any], Any]


def hook(module_name: str, path: str, wrap: Wrap) -> None:
    """Wraps a function or method once its module is imported, if that version has it."""

    def replace(owner: Any) -> None:
        *classes, name = path.split(".")
        for kind in classes:
            owner = getattr(owner, kind, None)
        plain = getattr(owner, name, None)
        if owner is not None and plain is not None:
            hooked = wrap(plain)
            for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
                setattr(hooked, attribute, getattr(plain, attribute, ""))
            hooked.__wrapped__ = plain
            setattr(owner, name, hooked)

    after_import.register(module_name, replace)


def served_wsgi(application: Any) -> Any:
    # The page of werkzeug's debugger is another each time, and hides the exception.
    if type(application).__name__ == "DebuggedApplication":
        application.app = served_wsgi(application.app)
        return application
    return wsgi_requests.recorded(application, is_served=True)


def served_asgi(application: Any) -> Any:
    return asgi_requests.recorded(application, is_served=True)


def then_wrap(attribute: str, wrap: Wrap) -> Wrap:
    """For a method that leaves the application in this attribute."""

    def around(plain: Any) -> Any:
        def method(self: object, /, *positional: object, **named: object) -> object:
            result = plain(self, *positional, **named)
            application = getattr(self, attribute, None)
            if callable(application):
                setattr(self, attribute, wrap(application))
            return result

        return method

    return around


def gunicorn_worker(plain: Any) -> Any:
    def load_wsgi(self: Any) -> None:
        plain(self)
        modules = {kind.__module__.removeprefix("gunicorn.workers.") for kind in type(self).__mro__}
        # Another worker may be for ASGI.
        if modules & {"sync", "gthread", "base_async"}:
            self.wsgi = served_wsgi(self.wsgi)

    return load_wsgi


def wsgiref_handler(plain: Any) -> Any:
    return lambda self, application: plain(self, served_wsgi(application))


def werkzeug_client(plain: Any) -> Any:
    return lambda app, *rest, **named: plain(wsgi_requests.recorded(app), *rest, **named)


def wsgi_method(plain: Any) -> Any:
    def method(self: object, environ: Any, start_response: Any) -> object:
        return wsgi_requests.answer(plain.__get__(self), environ, start_response)

    return method


def asgi_method(plain: Any) -> Any:
    async def method(self: object, scope: Any, receive: Any, send: Any) -> object:
        return await asgi_requests.answer(plain.__get__(self), scope, receive, send)

    return method


def django_client(plain: Any) -> Any:
    """Its handlers give back a response object, and speak neither WSGI nor ASGI."""

    def method(self: object, environ: Any) -> object:
        if native.current_call():
            return plain(self, environ)
        exchange = wsgi_requests.begin(environ)
        try:
            return end_with_django(exchange, plain(self, environ))
        except BaseException as error:
            exchange.end(error)
            raise

    return method


def django_async_client(plain: Any) -> Any:
    async def method(self: object, scope: Any) -> object:
        if native.current_call():
            return await plain(self, scope)
        exchange = asgi_requests.exchange_of(scope)
        if exchange.reads_early and "_body_file" in scope:
            exchange.received.add(body := scope["_body_file"].read())
            scope["_body_file"] = type(scope["_body_file"])(body)
        exchange.begin()
        try:
            return end_with_django(exchange, await plain(self, scope))
        except BaseException as error:
            exchange.end(error)
            raise

    return method


def end_with_django(exchange: Exchange, response: Any) -> object:
    cookies = [("set-cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    exchange.respond(int(response.status_code), [*response.items(), *cookies])
    native.enter_call(0)
    if not response.streaming:
        exchange.sent.add(response.content)
        exchange.sent.is_whole = True
    elif not getattr(response, "is_async", False):
        pieces = response.streaming_content
        response.streaming_content = wsgi_requests.ResponseBody(pieces, exchange)
        return response
    exchange.end()
    return response


def install() -> None:
    hook("wsgiref.handlers", "BaseHandler.run", wsgiref_handler)
    hook("werkzeug.serving", "BaseWSGIServer.__init__", then_wrap("app", served_wsgi))
    hook("gunicorn.workers.base", "Worker.load_wsgi", gunicorn_worker)
    hook("waitress.server", "BaseWSGIServer.__init__", then_wrap("application", served_wsgi))
    hook("uvicorn.config", "Config.load", then_wrap("loaded_app", served_asgi))
    hook("hypercorn.app_wrappers", "ASGIWrapper.__init__", then_wrap("app", served_asgi))
    hook("hypercorn.app_wrappers", "WSGIWrapper.__init__", then_wrap("app", served_wsgi))

    keeps_wsgi = then_wrap("app", wsgi_requests.recorded)
    keeps_asgi = then_wrap("app", asgi_requests.recorded)
    hook("werkzeug.test", "run_wsgi_app", werkzeug_client)
    hook("starlette.testclient", "_TestClientTransport.__init__", keeps_asgi)
    for package in ("httpx", "httpx2"):
        hook(f"{package}._transports.wsgi", "WSGITransport.__init__", keeps_wsgi)
        hook(f"{package}._transports.asgi", "ASGITransport.__init__", keeps_asgi)
    hook("django.test.client", "ClientHandler.__call__", django_client)
    hook("django.test.client", "AsyncClientHandler.__call__", django_async_client)

    hook("flask.app", "Flask.__call__", wsgi_method)
    hook("starlette.applications", "Starlette.__call__", asgi_method)
    hook("django.core.handlers.wsgi", "WSGIHandler.__call__", wsgi_method)
    hook("django.core.handlers.asgi", "ASGIHandler.__call__", asgi_method)
