"""Users' files: formats, channels, clocks, stated facts, manifests, and finding files."""
