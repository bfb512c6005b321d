"""CofCED, ExClaim and the verdict reader. Nothing else imports torch."""
