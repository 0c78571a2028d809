"""What a trace must pass. No check needs a model."""
