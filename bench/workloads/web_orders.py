"""A FastAPI application with state. As a script, it replays a HAR file to itself, in process.

Usage: python web_orders.py HAR. It prints each response's status and body as a line of JSON.
"""

import json
import sys
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Header, HTTPException
from pydantic import BaseModel

PRICES = {"tea": 450, "mug": 1200, "pot": 3900, "tin": 800}

app = FastAPI()
orders: list[dict[str, Any]] = []


class Line(BaseModel):  # type: ignore[misc]
    item: str
    quantity: int


class Order(BaseModel):  # type: ignore[misc]
    lines: list[Line]
    coupon: str = ""


def line_total(line: Line) -> int:
    if line.item not in PRICES:
        raise HTTPException(404, f"no such item: {line.item}")
    rate = 90 if line.quantity >= 10 else 100
    return PRICES[line.item] * line.quantity * rate // 100


def create(order: Order, authorization: str = Header("")) -> dict[str, Any]:
    if not authorization.startswith("Bearer "):
        raise HTTPException(401)
    total = sum(line_total(line) for line in order.lines)
    if order.coupon == "TEN" and total > 2000:
        total -= total // 10
    orders.append({"id": len(orders), "total": total, "shipping": 0 if total > 5000 else 490})
    return orders[-1]


async def read(number: int) -> dict[str, Any]:
    if number >= len(orders):
        raise HTTPException(404)
    return orders[number]


async def search(least: int = 0) -> list[int]:
    return [order["id"] for order in orders[-20:] if order["total"] >= least]


app.add_api_route("/orders", create, methods=["POST"], status_code=201)
app.add_api_route("/orders/{number}", read)
app.add_api_route("/orders", search)


def replay(path: str) -> None:
    from fastapi.testclient import TestClient

    with open(path, encoding="utf-8") as file, TestClient(app) as client:
        for request in (entry["request"] for entry in json.load(file)["log"]["entries"]):
            url = urlsplit(request["url"])
            response = client.request(
                request["method"],
                f"{url.path}?{url.query}",
                headers={header["name"]: header["value"] for header in request["headers"]},
                content=request.get("postData", {}).get("text"),
            )
            print(json.dumps([response.status_code, response.json()]))


if __name__ == "__main__":
    replay(sys.argv[1])
