"""Measurements behind the docs. Run each from the top folder: python -m benchmarks.<name>."""

import os

# As in the service's workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
