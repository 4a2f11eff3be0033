"""One module for each check. Each turns that check's findings into steps, most promising first, and refits nothing."""
