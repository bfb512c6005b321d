"""The stages that take a queued claim to its verdict."""
