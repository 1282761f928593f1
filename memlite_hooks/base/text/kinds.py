"""The types of fact, and the marks of what no longer holds."""

# The weightiest first, each with the name of its page.
FACT_TYPES = {
    "rule": "rules",
    "decision": "decisions",
    "pattern": "patterns",
    "troubleshooting": "troubleshooting",
    "insight": "insights",
    "architecture": "architecture",
    # What was just changed, or left open.
    "status": "status",
    # Never extracted. These are the TypeScript MemLite's, for those who save a fact themselves.
    "discovery": "discoveries",
    "bugfix": "bugfixes",
    "feature": "features",
    "refactor": "refactors",
    "change": "changes",
}
# These tell what happened once, which nothing later makes untrue.
EVENTS = frozenset(("troubleshooting", "status", "bugfix", "feature", "refactor", "change"))
# The origins of the facts that memlite draws by itself.
DRAWN = ("rule", "classifier")
# Below this importance such a fact is tentative: it is given on its cue, and not shared or listed.
CONFIDENT = 0.6
# A tentative rule of this importance is a standing one, once it has been said again.
LIKELY = 0.5

# These stand where a memory's id would: for what superseded a turn that the user rewound, for what
# retired a lesson with no turn to show it, and for what reverted one by a commit that no turn made.
REWOUND, RETIRED, IN_GIT = "rewound", "retired", "git"
