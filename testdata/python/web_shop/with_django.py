import json
import sys

import prices
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.management import execute_from_command_line
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path


def price(request):
    return JsonResponse({"total": prices.total(json.loads(request.body)["qty"])})


def stream(request):
    return StreamingHttpResponse(f"{prices.total(quantity)};" for quantity in (1, 2))


urlpatterns = [path("price", price), path("stream", stream)]
settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="test")
app = get_asgi_application()

if __name__ == "__main__":
    execute_from_command_line(sys.argv)
