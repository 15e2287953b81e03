"""State machines for the sessions of four protocols. It prints the state in which one ends."""

import sys

REFUSED = 0
START = 1

# By protocol: the states in which a session may end, and each state's moves.
MACHINES: dict[str, tuple[set[int], dict[int, dict[str, int]]]] = {
    "ftp": (
        {3, 8},
        {
            1: {"USER": 2, "NOOP": 1, "QUIT": 8},
            2: {"PASS": 3, "USER": 2, "QUIT": 8},
            3: {"CWD": 3, "TYPE": 3, "PASV": 4, "PORT": 4, "RNFR": 6, "REIN": 1, "QUIT": 8},
            4: {"RETR": 5, "STOR": 5, "LIST": 5, "REST": 7, "PASV": 4},
            5: {"DONE": 3, "ABOR": 3, "STAT": 5},
            6: {"RNTO": 3},
            7: {"RETR": 5, "STOR": 5},
        },
    ),
    "bgp": (
        {1, 6},
        {
            1: {"start": 2},
            2: {"connected": 4, "refused": 3, "retry": 2, "stop": 1},
            3: {"connected": 4, "retry": 2, "stop": 1},
            4: {"OPEN": 5, "closed": 3, "NOTIFICATION": 1},
            5: {"KEEPALIVE": 6, "NOTIFICATION": 1, "tick": 5},
            6: {"UPDATE": 6, "KEEPALIVE": 6, "REFRESH": 7, "tick": 6, "NOTIFICATION": 1},
            7: {"UPDATE": 7, "END": 6},
        },
    ),
    "telnet": (
        {1},
        {
            1: {"text": 1, "IAC": 2, "CR": 7},
            2: {"WILL": 3, "WONT": 3, "DO": 3, "DONT": 3, "SB": 4, "IAC": 1, "NOP": 1},
            3: {"option": 1},
            4: {"option": 5},
            5: {"text": 5, "IAC": 6},
            6: {"SE": 1, "IAC": 5},
            7: {"LF": 1, "NUL": 1},
        },
    ),
    "rlogin": (
        {6, 9},
        {
            1: {"NUL": 2},
            2: {"name": 2, "NUL": 3},
            3: {"name": 3, "NUL": 4},
            4: {"name": 4, "/": 5},
            5: {"digit": 5, "NUL": 6},
            6: {"name": 6, "digit": 6, "FF": 7, "close": 9},
            7: {"FF": 8, "name": 6},
            8: {"size": 6},
        },
    ),
}


def step(protocol: str, state: int, message: str) -> int:
    return MACHINES[protocol][1].get(state, {}).get(message, REFUSED)


def follow(protocol: str, session: list[str]) -> int:
    state = START
    for message in session:
        state = step(protocol, state, message)
    return state


if __name__ == "__main__":
    print(follow(sys.argv[1], sys.argv[2].split()))
