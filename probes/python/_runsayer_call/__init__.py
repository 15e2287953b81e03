"""The program of `--call`, which passes a row to a function and writes its result as JSON."""
