"""A query, and how far each sentence has its words."""
