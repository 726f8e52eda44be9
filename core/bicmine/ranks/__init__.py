"""Run one function on several MPI ranks, which share its tasks between them and their threads."""
