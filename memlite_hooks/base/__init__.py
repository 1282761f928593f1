"""Shared ground: settings, paths, records and text."""
