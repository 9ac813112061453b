"""Compilation, threads and resource limits."""
