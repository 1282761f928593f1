"""Text analysis that indexing and recall must do alike."""
