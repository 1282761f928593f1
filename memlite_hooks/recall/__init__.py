"""From a prompt to the memories worth showing."""
