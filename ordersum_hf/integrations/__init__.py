"""OrderSum inside retrieval libraries. Each module needs the extra of its name."""
