"""Adding traces that were made elsewhere to a study."""
