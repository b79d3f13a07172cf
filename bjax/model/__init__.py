"""A fitted classifier: its learner, novelty and calibration, and its file."""
