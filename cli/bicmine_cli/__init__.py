"""The `bicmine` command, and the client for a bicmine server."""
