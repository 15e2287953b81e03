import prices
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

app = FastAPI()


@app.post("/price")
def price(order: dict):
    return {"total": prices.total(order["qty"])}


@app.put("/stream")
async def stream():
    return StreamingResponse(f"{prices.total(quantity)};" for quantity in (1, 2))
