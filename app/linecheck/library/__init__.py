"""The Python library: the use cases as functions, with keywords for the fields of a request."""
