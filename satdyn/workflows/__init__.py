"""What each command does, as plain functions on typed settings."""
