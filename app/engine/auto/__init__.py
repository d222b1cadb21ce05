"""Auto: tries a short list of models on held-out wells and blends those that earn a place."""
