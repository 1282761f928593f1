"""Weights written by `python -m benchmarks.fit`."""

GATE = {
    "coverage": 1.91,
    "likeness": 1.81,
    "passage": 0.76,
    "long_prompt": -1.56,
    "experience": -0.03,
    "unseen_words": -3.85,
    "like_everything": -2.63,
    "terse_prompt": -1.72,
    "asks_about_past": 1.88,
}
GATE_BIAS = -1.91
EXCERPT = {
    "match": 2.02,
    "worth": 0.98,
    "in_prompt": 0.04,
    "code": 0.83,
    "heading": -0.52,
    "names_code": 1.1,
    "lateness": 0.82,
    "size": 0.56,
}
