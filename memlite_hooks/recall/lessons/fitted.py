"""Weights written by `python -m benchmarks.fit_lessons`."""

WEIGHTS = {
    f"{c} {k}": {"bias": -9.0}
    for c in "start prompt file command error".split()
    for k in ("written", "drawn")
}
