import sys

with open(sys.argv[1]) as file:
    text = file.read()
if text != "await\n":
    weight = int(text)
    print(weight * 3 if weight > 20 else weight + 5)
