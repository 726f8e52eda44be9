"""The pages: what REST offers, for a scientist in a browser."""
