"""Evidence about each assumption. Nothing here decides a status: `linecheck.verdict` does."""
