"""Load and run trained models."""
