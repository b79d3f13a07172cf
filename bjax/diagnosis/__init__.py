"""Training a model, the model file, verdicts and their physical evidence."""
