"""Many models in one call: `planning` cuts the work into shares, `fitting` does one, and `summary` joins them."""
