"""The same work done the usual ways, each on its fast path."""
