import multiprocessing
import os

SECRET_KEY = "for tests"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
multiprocessing.set_start_method(os.environ["START_METHOD"], force=True)
