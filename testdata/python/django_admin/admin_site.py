"""Django's admin site on a new database. It serves on a port, or with none saves `traffic.har`."""

import json
import os
import re
import sys
from urllib.parse import urlencode
from wsgiref.simple_server import make_server

from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.test import Client

FORM = "application/x-www-form-urlencoded"


def save_traffic():
    client, entries = Client(enforce_csrf_checks=True), []

    def send(method, path, text=""):
        sent = [{"name": name, "value": own.value} for name, own in client.cookies.items() if own.value]
        response = client.generic(method, path, text, FORM)
        given = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        headers = [{"name": name, "value": value} for name, value in [*response.items(), *given]]
        request = {"method": method, "url": f"http://testserver{path}", "cookies": sent}
        request["postData"] = {"mimeType": FORM, "text": text}
        content = {"text": response.content.decode()}
        answer = {"status": float(response.status_code), "headers": headers, "content": content}
        entries.append({"request": request, "response": answer})
        return content["text"]

    def submit(path, **fields):
        token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', send("GET", path))[1]
        send("POST", path, urlencode({"csrfmiddlewaretoken": token, **fields}))

    submit("/admin/login/?next=/admin/", username="ada1815", password="lovelace-" + str(1852))
    submit("/admin/auth/group/add/", name="editors")
    send("GET", "/admin/auth/group/")
    chosen = "difference-" + str(1822)
    submit("/admin/auth/user/add/", username="charles1791", password1=chosen, password2=chosen)
    send("GET", "/admin/auth/user/")
    send("GET", "/admin/auth/user/2/password/")
    send("GET", "/favicon.ico")
    with open("traffic.har", "w") as file:
        json.dump({"log": {"entries": entries}}, file)


os.environ["DJANGO_SETTINGS_MODULE"] = "site_settings"
app = get_wsgi_application()
call_command("migrate", verbosity=0)
get_user_model().objects.create_superuser("ada1815", password="lovelace-" + str(1852))
if sys.argv[1:]:
    make_server("127.0.0.1", int(sys.argv[1]), app).serve_forever()
else:
    save_traffic()
