"""Real processes and small servers for testing Pagewarden from the outside.

Everything listens on loopback, and everything that runs is a context manager.
"""
