"""Files as people save them → tables."""
