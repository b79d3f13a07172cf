"""RELM beside PyTorch: `python cli.py bench relm --help`."""
