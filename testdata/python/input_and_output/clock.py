import time

print("at", time.time())
