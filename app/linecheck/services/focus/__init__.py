"""Whether the one effect that the caller cares about survives a fixed list of stresses."""
