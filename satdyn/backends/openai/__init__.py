"""The backend for OpenAI-compatible servers and hosts."""
