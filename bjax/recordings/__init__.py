"""A recording, its units and its quality."""
