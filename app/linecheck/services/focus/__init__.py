"""Whether the one effect that the caller cares about survives what is wrong with the model."""
