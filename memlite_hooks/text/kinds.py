"""The types of fact, the weightiest first, each with the name of its page."""

FACT_TYPES = {
    "rule": "rules",
    "decision": "decisions",
    "pattern": "patterns",
    "troubleshooting": "troubleshooting",
    "insight": "insights",
    "architecture": "architecture",
}
