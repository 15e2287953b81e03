"""Draw Lua scripts that take apart sound and damaged UTF-8."""

import random

SUFFIX = ".lua"
# ASCII, Latin, Greek, Cyrillic, kana, Han and emoji.
BLOCKS = [(0x61, 0x7A), (0xC0, 0x17F), (0x391, 0x3C9), (0x410, 0x44F), (0x3041, 0x3096)]
BLOCKS += [(0x4E00, 0x9FFF), (0x1F600, 0x1F64F)]
EDGES = [0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF]
# Overlong forms, a surrogate, code points beyond Unicode, and bytes that start nothing.
ODD = "c0af e080af eda080 f4908080 f888808080 fe ff".split()
WALKS = [
    "for p, c in utf8.codes(s{lax}) do print(p, c) end",
    "local n = 0 for _ in utf8.codes(s{lax}) do n = n + 1 end print(n)",
    "local t = {{}} for _, c in utf8.codes(s{lax}) do t[#t + 1] = c end print(table.unpack(t))",
    "for p, c in utf8.codes(s{lax}) do if p > {index} then break end print(#utf8.char(c)) end",
    "for p, c in utf8.codes(s:sub({index}, {end}){lax}) do print(p, c) end",
]
OTHERS = [
    "print(utf8.len(s, 1, -1{lax}))",
    "print(utf8.len(s, {index}))",
    "print(utf8.codepoint(s, 1, {end}{lax}))",
    "print(utf8.offset(s, {index}), utf8.offset(s, {end}))",
    "print(utf8.offset(s, 0, {index}))",
    "for c in s:gmatch(utf8.charpattern) do print(#c, c:byte()) end",
    "print(s:reverse():byte(1, {index}))",
]


def character(rng: random.Random, block: tuple[int, int]) -> bytes:
    usual = rng.randint(*rng.choice([block, block, BLOCKS[0]]))
    return chr(rng.choice(EDGES) if rng.random() < 0.05 else usual).encode()


def damaged(rng: random.Random, characters: list[bytes]) -> list[bytes]:
    at = rng.randrange(len(characters))
    old = characters[at]
    new = rng.choice(
        [
            old + bytes([rng.randint(0x80, 0xBF)]),
            old[1:],
            old[:-1],
            old + old[-1:],
            bytes([rng.randint(0x80, 0xFF)]),
            bytes.fromhex(rng.choice(ODD)),
        ]
    )
    return [*characters[:at], new, *characters[at + 1 :]]


def literal(rng: random.Random) -> str:
    block = rng.choice(BLOCKS)
    characters = [character(rng, block) for _ in range(rng.randint(2, 10))]
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        characters = damaged(rng, characters)
    text = b"".join(characters)
    return "".join(chr(byte) if bytes([byte]).isalpha() else f"\\x{byte:02X}" for byte in text)


def statement(rng: random.Random, forms: list[str]) -> str:
    lax = rng.choice(["", "", ", true"])
    code = rng.choice(forms).format(lax=lax, index=rng.randint(1, 5), end=-rng.randint(1, 3))
    return f"print(pcall(function() {code} end))"


def make(rng: random.Random) -> str:
    statements = [statement(rng, rng.choice([WALKS, WALKS, OTHERS]))]
    statements += [statement(rng, OTHERS) for _ in range(rng.randint(0, 3))]
    rng.shuffle(statements)
    return "\n".join([f'local s = "{literal(rng)}"', *statements])
