"""Everything behind `claimdesk train`. Nothing here is imported to verify a claim."""
