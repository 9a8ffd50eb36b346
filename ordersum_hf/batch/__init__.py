"""Many inputs in one job: tables and folders in, outputs out, resuming and workers."""
