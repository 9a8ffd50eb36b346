"""Runs a torch encoder over windows of tokens."""
