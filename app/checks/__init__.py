"""Evidence about each assumption. Nothing here decides a status: `app.verdict` does."""
