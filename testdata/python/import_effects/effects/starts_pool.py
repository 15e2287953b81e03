from concurrent.futures import ThreadPoolExecutor

pool = ThreadPoolExecutor(1)
pool.submit(int).result()


def RESULT():
    return pool.submit(int, "7").result(timeout=10)
