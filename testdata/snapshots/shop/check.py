"""Fails a price of 300 or more, which it reads from stdin."""

raise SystemExit(int(input()) >= 300)
