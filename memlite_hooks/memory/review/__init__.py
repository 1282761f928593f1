"""Look again at what is stored, beside the repository and the other memories. No hook does."""
