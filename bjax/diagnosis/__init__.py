"""From a recording to a verdict: findings, the decision, its wording, and batches of files."""
