"""A fit → plots as layers of arrays. `registry` lists the kinds."""
