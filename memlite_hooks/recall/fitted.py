"""Weights written by `python -m benchmarks.fit`."""

GATE = {
    "coverage": 1.73,
    "likeness": 2.21,
    "passage": 1.04,
    "one_stray_word": -1.26,
    "long_prompt": -1.91,
    "experience": -0.03,
    "unseen_words": -4.62,
    "like_everything": -3.18,
    "terse_prompt": -1.64,
    "asks_about_past": 2.16,
}
GATE_BIAS = -2.14
EXCERPT = {
    "match": 1.98,
    "worth": 1.02,
    "in_prompt": 0.08,
    "code": 0.86,
    "heading": -0.49,
    "names_code": 1.15,
    "lateness": 0.79,
    "size": 0.59,
    "after_match": 0.5,
    "opening": 0.3,
}
