counter = 0  #? global: 0


class Account:
    def __init__(self, owner):  #? function: (Account{}, "Ann") = null
        self.owner = owner  #? field: "Ann"
        self.__balance = 0  #? field: 0

    def pay_in(self, amount):
        global counter
        self.__balance += amount  #? field: 5, 12; uses: self.__balance, amount
        counter += 1  #? global: 1, 2


def unpack(pair):
    first, *rest = pair  #? local first: 1; local rest: list[2, 3]
    a = b = first + 1  #? local a: 2; local b: 2; uses: first
    table = {}
    table["k"] = a * b  #? field: 4

    def bump():
        nonlocal first
        first += 10  #? global: 11

    bump()
    return first  #? return: 11


account = Account("Ann")
account.pay_in(5), account.pay_in(7)
unpack((1, 2, 3))
