import prices
from flask import Flask, request

app = Flask(__name__)


@app.post("/price")
def price():
    return {"total": prices.total(request.get_json()["qty"])}


@app.route("/stream", methods=["PUT"])
def stream():
    return (f"{prices.total(quantity)};" for quantity in (1, 2))
