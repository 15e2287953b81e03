"""A bare WSGI application with sessions and orders. `python3 shop.py PORT` serves it."""

import gzip
import json
import os
import secrets
import sys
import threading
import uuid
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import prices

SESSIONS, ORDERS = {}, {}
BOTH_HERE = threading.Barrier(2)


def body_of(environ):
    return json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))


def answer(environ, path, headers):
    cookie = environ.get("HTTP_COOKIE", "")
    known = dict(SESSIONS)
    user = known.get(cookie.removeprefix("sid="))
    if path == "/login":
        form = body_of(environ)
        issued = secrets.token_hex(12)
        SESSIONS[issued] = form["user"]
        headers.append(("Set-Cookie", f"sid={issued}; Path=/"))
        return "200 OK", {"user": form["user"]}
    if path == "/orders":
        if user is None:
            return "401 Unauthorized", {"error": "log in"}
        number = str(uuid.uuid4())
        ORDERS[number] = prices.total(body_of(environ)["qty"])
        return "201 Created", {"id": number, "url": f"http://{environ['HTTP_HOST']}/orders/{number}"}
    if path.startswith("/orders/"):
        return "200 OK", {"user": user, "total": ORDERS[path[len("/orders/") :]]}
    if path.startswith("/price/"):
        ORDERS[len(ORDERS)] = None
        return "200 OK", {"total": prices.total(int(path[len("/price/") :])), "asked": len(ORDERS)}
    if path.startswith("/together/"):
        BOTH_HERE.wait()
        total = prices.total(int(path[len("/together/") :]))
        BOTH_HERE.wait()
        return "200 OK", total
    if path == "/away":
        headers.append(("Location", environ["QUERY_STRING"]))
        return "302 Found", sorted(key for key in environ if key.startswith("HTTP_X"))
    if path == "/die":
        os._exit(7)
    return "404 Not Found", None


def app(environ, start_response):
    headers = [("Content-Type", "application/json")]
    print("serving", os.getpid())
    status, value = answer(environ, environ["PATH_INFO"], headers)
    body = json.dumps(value).encode()
    if "gzip" in environ.get("HTTP_ACCEPT_ENCODING", ""):
        body = gzip.compress(body)
        headers.append(("Content-Encoding", "gzip"))
    start_response(status, headers)
    yield body[:3]
    yield body[3:]


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


if __name__ == "__main__":
    server = make_server("127.0.0.1", int(sys.argv[1]), app, Server)
    with open("port.new", "w") as note:
        note.write(str(server.server_port))
    os.rename("port.new", "port")
    server.serve_forever()
