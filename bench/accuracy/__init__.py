"""Accuracy on unseen loads, sizes, speeds, machines and noise, beside the peers."""
