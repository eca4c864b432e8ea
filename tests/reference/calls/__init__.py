"""Random calls whose text runs both in Python and as a worksheet."""
