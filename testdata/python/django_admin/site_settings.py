import os
import tempfile

SECRET_KEY = "django-insecure-k3v!q8z$w1m@r7t^b5n&c9x*d2f(g4h)j6l-p0s_u+y=e#a%io"
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "site_urls"
STATIC_URL = "/static/"
FOLDER = tempfile.TemporaryDirectory()
DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.path.join(FOLDER.name, "db")}
}
INSTALLED_APPS = [
    f"django.contrib.{name}" for name in ["admin", "auth", "contenttypes", "sessions", "messages"]
]
MIDDLEWARE = [
    "site_urls.note_cookies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
