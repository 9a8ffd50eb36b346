"""The model card that a training run writes."""
