"""A file to blocks, with a module for each format. None needs torch, and each imports its library when it is used."""
