import os
import sys


class Account:
    def __init__(self, user, password):
        self.user = user
        self.password = password


def header(word, code):
    line = "Bearer " + word
    return {"authorization": line, "check": code % 7}


def login(user, password, pin):
    account = Account(user, password)
    settings = {"api_token": os.environ["TICKET"], "retries": 3}
    if password == "guest":
        return False
    return len(header(account.password, pin)) > settings["retries"]


print(login(sys.stdin.read(), os.environ["WORD"], int(os.environ["NUMBER"])))
