"""What every finding owes its reader: the strictest figure, and the doubts on its data."""
