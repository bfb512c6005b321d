"""Tables and queries, with every change of job state."""
