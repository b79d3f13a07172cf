"""Windows of recordings, and what a learner sees of them."""
