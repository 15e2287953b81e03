import subprocess
import time
import unittest

SERVERS = []


class Server(unittest.TestCase):
    def ask(self):
        print(3, file=SERVERS[0].stdin, flush=True)
        self.assertEqual(SERVERS[0].stdout.readline(), "30\n")

    def test_a_starts_it(self):
        pipe = subprocess.PIPE
        SERVERS.append(subprocess.Popen(["./program"], stdin=pipe, stdout=pipe, text=True))
        self.ask()

    def test_b_uses_it_later(self):
        time.sleep(1)
        self.ask()
