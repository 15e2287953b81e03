import random

random.seed(7)
RESULT = random.random
