"""Labelled sets of recordings: the user's own, public ones, and the simulator's."""
