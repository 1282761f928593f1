"""Changing an agent's settings, so that all else in them stays as the user wrote it."""
