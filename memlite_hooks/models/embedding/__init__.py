"""The model2vec model, and the way a hook uses it without loading it."""
