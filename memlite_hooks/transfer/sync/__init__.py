"""Sync through a git remote or a shared folder."""
