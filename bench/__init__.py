"""Benchmarks, each started by `python cli.py bench NAME`."""
