"""The backends that load the weights into this process."""
