"""RELM: GRU controllers search for four child CNNs, whose outputs a sparse network stacks."""
