"""What the user answered when the agent put a question with options."""

from memlite_hooks.agents.events import as_text, objects
from memlite_hooks.agents.turns import Part


def decision(question: str, answer: str, options: object) -> Part:
    """Make a choice, with what its option said, or else an answer in the user's own words."""
    offered = {o: "" for o in options if isinstance(o, str)} if isinstance(options, list) else {}
    for option in objects(options):
        offered[as_text(option.get("label"))] = as_text(option.get("description"))
    if answer not in offered and not offered.keys() >= set(answer.split(", ")):
        return Part("answer", "user", answer, question)
    chosen, meaning = answer.replace(" (Recommended)", ""), offered.get(answer, "")
    # An option often explains itself by naming its rivals.
    rivals = (label for label in offered if label and label not in answer)
    is_telling = meaning and not any(label in meaning for label in rivals)
    return Part("choice", "user", f"{chosen}: {meaning}" if is_telling else chosen, question)
