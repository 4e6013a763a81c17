"""One streaming contract, and the engines behind it."""
