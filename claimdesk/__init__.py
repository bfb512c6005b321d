"""Self-hosted claim verification."""
