"""The command line. Heavy imports stay inside each command, so that it starts fast."""
