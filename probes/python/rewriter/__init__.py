"""Rewrites Python source to hold probes.

It runs in a process of its own, so that the recorded program sees none of its imports or work.
"""
