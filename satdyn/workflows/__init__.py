"""What each command does: NAME.py holds the function NAME, on the settings of config.py."""
