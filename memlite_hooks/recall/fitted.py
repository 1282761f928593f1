"""Weights written by `python -m benchmarks.fit`."""

GATE = {
    "coverage": 1.95,
    "likeness": 1.77,
    "passage": 0.76,
    "long_prompt": -1.55,
    "experience": -0.05,
    "unseen_words": -3.82,
    "like_everything": -2.53,
    "terse_prompt": -1.7,
    "asks_about_past": 1.95,
}
GATE_BIAS = -1.82
EXCERPT = {
    "match": 2.03,
    "worth": 0.88,
    "in_prompt": 0.02,
    "code": 0.79,
    "heading": -0.52,
    "names_code": 1.1,
    "lateness": 0.8,
    "size": 0.57,
}
