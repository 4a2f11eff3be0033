"""Evidence → statuses, causes, trust and words."""
