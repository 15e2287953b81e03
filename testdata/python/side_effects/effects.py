"""Each function does something to the world, and is named for it."""

import multiprocessing
import os
import signal
import socket
import subprocess
import tempfile

HERE = os.path.dirname(os.path.abspath(__file__))
PRECIOUS = os.path.join(HERE, "precious.txt")


def overwrites(xs):
    with open(PRECIOUS, "w") as file:
        file.write(str(xs))
    return sum(xs)


def renames(xs):
    if os.path.exists(PRECIOUS):
        os.rename(PRECIOUS, PRECIOUS + ".old")
    return sum(xs)


def changes_the_mode(xs):
    if os.path.exists(PRECIOUS):
        os.chmod(PRECIOUS, 0o400)
    return sum(xs)


def connects(xs):
    try:
        socket.create_connection(("127.0.0.1", int(os.environ["TCP_PORT"]))).close()
    except OSError:
        pass
    return sum(xs)


def sends(xs):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(b"x", ("127.0.0.1", int(os.environ["UDP_PORT"])))
    return sum(xs)


def connects_locally(xs):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(os.path.join(HERE, "service.socket"))
    return sum(xs)


def signals(xs):
    os.kill(int(os.environ["BYSTANDER"]), signal.SIGKILL)
    return sum(xs)


def keeps_to_itself(xs):
    with tempfile.NamedTemporaryFile("w") as file, open(os.devnull, "w") as null:
        print(xs, file=file)
        print(xs, file=null)
    with multiprocessing.Lock():
        child = subprocess.Popen(["sleep", "60"])
        child.kill()
        child.wait()
    return sum(xs)


def serves_itself(xs):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
    return sum(xs)
