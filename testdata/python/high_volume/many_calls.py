import sys


def step(number):
    return number


def main():
    for number in range(int(sys.argv[1])):
        step(number)


main()
