"""Each point's history: its indicators, their baseline, its status, and the store of them."""
