"""What a bicmine service keeps: settings, tables, files, and the rules for changing them.

Functions here take a session and never commit: the request or the task that called them does.
"""
