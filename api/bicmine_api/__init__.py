"""The FastAPI application: one folder a resource, and the web pages."""
