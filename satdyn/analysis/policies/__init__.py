"""What reruns and live monitors gain, and what they cost."""
