"""ROUGE, for evaluation and for the targets of training; and shared arithmetic."""
