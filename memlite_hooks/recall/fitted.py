"""Weights written by `python -m benchmarks.fit`."""

GATE = {
    "coverage": 1.72,
    "likeness": 1.6,
    "passage": 1.09,
    "long_prompt": -1.7,
    "experience": 0.06,
    "unseen_words": -3.99,
    "like_everything": -2.85,
    "terse_prompt": -3.45,
    "asks_about_past": 1.97,
}
GATE_BIAS = -1.77
EXCERPT = {
    "match": 2.08,
    "worth": 0.95,
    "in_prompt": 0.08,
    "code": 0.84,
    "heading": -0.45,
    "names_code": 1.13,
    "lateness": 0.88,
    "size": 0.58,
}
