"""The parts of projects.py: published projects, and their test suites under runsayer."""
