"""JSON shapes and files → typed columns."""
