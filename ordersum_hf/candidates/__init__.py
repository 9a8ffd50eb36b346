"""The paper's candidate summaries: their cosines, and the search for the best."""
