"""Protocols: each gives every sample a role."""
