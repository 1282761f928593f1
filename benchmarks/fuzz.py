"""Coverage-guided fuzzing, outside CI: python -m benchmarks.fuzz TARGET -max_total_time=60

Needs `pip install atheris`. TARGET is payload, transcript, terms or redactor.
"""

import json
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["memlite_hooks"]):
    from memlite_hooks.agents import events, registry
    from memlite_hooks.agents.claude_code.prompts import own_words
    from memlite_hooks.agents.claude_code.transcript import Reader
    from memlite_hooks.base.errors import InputError
    from memlite_hooks.base.project import identify
    from memlite_hooks.base.settings import Settings
    from memlite_hooks.base.text.unicode import clean
    from memlite_hooks.base.text.words import terms_of
    from memlite_hooks.distill import card, entities, facts, passages
    from memlite_hooks.privacy import redactor


def fuzz_payload(data: bytes) -> None:
    try:
        event = registry.DEFAULT.event(events.parse(data))
    except InputError:
        return
    own_words(event.prompt)
    identify(event.cwd)
    json.dumps(event.for_spool(), ensure_ascii=False).encode()


def fuzz_transcript(data: bytes) -> None:
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(data)
        for turn in Reader(file.name).turns():
            turn.exchange("")


def fuzz_terms(data: bytes) -> None:
    text = clean(data.decode(errors="replace"))
    assert all(term.split() == [term] and '"' not in term for term in terms_of(text))
    card.make(parts := passages.split("", text, text), entities.extract(parts, []))
    facts.extract(parts)


def fuzz_redactor(data: bytes) -> None:
    once = redactor.redact(data.decode(errors="replace"), Settings())
    assert redactor.redact(once, Settings()) == once


if __name__ == "__main__":
    target = globals()[f"fuzz_{sys.argv.pop(1)}"]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
