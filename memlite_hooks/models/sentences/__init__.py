"""Small linear classifiers of sentences. `python -m benchmarks.fit_sentences` trains them."""
