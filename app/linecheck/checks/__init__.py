"""One folder for each assumption. `check.py` is their interface, and `registry.py` lists them."""
