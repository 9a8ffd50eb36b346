"""Raw rows to training examples."""
