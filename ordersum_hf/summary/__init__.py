"""From scores to a result: pool, selection, order."""
