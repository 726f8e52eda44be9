"""The processes that work in the background: job workers and the scheduler."""
