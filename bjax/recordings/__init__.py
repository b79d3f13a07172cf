"""Recordings: reading them, describing them and checking them."""
