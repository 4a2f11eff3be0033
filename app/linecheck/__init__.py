"""linecheck: can you trust this linear regression?"""

__version__ = "0.1.0"
