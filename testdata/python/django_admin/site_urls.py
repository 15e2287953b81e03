from django.contrib import admin
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]


def note_cookies(answer):
    """The test looks for these in the store."""

    def answer_and_note(request):
        response = answer(request)
        with open("cookies.log", "a") as log:
            log.writelines(f"{cookie.value}\n" for cookie in response.cookies.values())
        return response

    return answer_and_note
