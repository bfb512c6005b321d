"""Candidate reports, from Elasticsearch or the embedded index."""
