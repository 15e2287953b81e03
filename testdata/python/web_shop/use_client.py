"""Sends what `frameworks.har` has through a framework's test client."""

import sys

module = __import__(f"with_{sys.argv[1]}")
if sys.argv[1] == "flask":
    client = module.app.test_client()
    post = lambda order: client.post("/price", json=order)
    put = lambda: client.put("/stream", data="unread", content_type="text/plain").text
elif sys.argv[1] == "fastapi":
    from fastapi.testclient import TestClient

    client = TestClient(module.app, raise_server_exceptions=False)
    post = lambda order: client.post("/price", json=order)
    put = lambda: client.put("/stream", content="unread").text
else:
    from django.test import Client

    client = Client(raise_request_exception=False)
    post = lambda order: client.post("/price", order, content_type="application/json")
    put = lambda: client.put("/stream", "unread", "text/plain").getvalue().decode()

assert post({"qty": 11}).status_code == 200
module.prices.total(77)
assert post({}).status_code == 500
assert put() == "100;200;"
