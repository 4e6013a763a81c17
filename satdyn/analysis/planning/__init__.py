"""What a pilot says of the run to come."""
