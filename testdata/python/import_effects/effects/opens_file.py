RESULT = open(__file__).readline
