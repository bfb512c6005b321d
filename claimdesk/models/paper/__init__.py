"""The paper profile: CofCED and ExClaim, each at its published settings."""
