"""The types of fact, and the marks of what no longer holds."""

# The weightiest first, each with the name of its page.
FACT_TYPES = {
    "rule": "rules",
    "decision": "decisions",
    "pattern": "patterns",
    "troubleshooting": "troubleshooting",
    "insight": "insights",
    "architecture": "architecture",
    # Never extracted. These are the TypeScript MemLite's, for those who save a fact themselves.
    "discovery": "discoveries",
    "bugfix": "bugfixes",
    "feature": "features",
    "refactor": "refactors",
    "change": "changes",
}
# These tell what happened once, which nothing later makes untrue.
EVENTS = frozenset(("troubleshooting", "bugfix", "feature", "refactor", "change"))


# These stand where a memory's id would: for what superseded a turn that the user rewound, and for
# what reverted one by a commit that no turn made.
REWOUND, IN_GIT = "rewound", "git"
