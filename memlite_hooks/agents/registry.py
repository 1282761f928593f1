"""The agents that have an adapter."""

from memlite_hooks.agents.claude_code.adapter import ClaudeCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.agents.adapter import Agent

# The one that is meant wherever a hook line, a command or a stored record names none.
DEFAULT: "Agent" = ClaudeCode()
AGENTS = {agent.name: agent for agent in (DEFAULT,)}
PLAN_OPENINGS = tuple(agent.plan_opening for agent in AGENTS.values())
