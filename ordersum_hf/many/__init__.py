"""Several documents about one subject, and the second paper's ways to order their sentences."""
