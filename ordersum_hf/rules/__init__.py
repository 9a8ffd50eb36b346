"""What is still judged by rule. `python -m benchmarks rules` measures each by taking it out."""
