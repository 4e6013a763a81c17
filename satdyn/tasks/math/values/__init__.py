"""What an answer is worth, and whether two answers are equal."""
