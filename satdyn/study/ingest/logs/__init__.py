"""The logs that evaluation harnesses and batch APIs write."""
