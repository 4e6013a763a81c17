"""The trace viewer: which rollouts it embeds, and their data."""
