"""The events at which a transcript is caught up: spool one, start the worker, and exit."""

from memlite_hooks.agents.events import Event
from memlite_hooks.base import files
from memlite_hooks.base.settings import Settings
from memlite_hooks.store.sidecars import spool, waiting

# After these no prompt of the session is waiting for an answer any more.
TURN_IS_OVER = ("answer", "failure", "end")


def handle(event: Event, settings: Settings) -> None:
    paths = waiting.of_session(settings, event.session_id) if event.kind in TURN_IS_OVER else []
    if settings.capture:
        _spool(event, settings, paths)
    else:
        waiting.discard(paths)


def _spool(event: Event, settings: Settings, paths: list[str]) -> None:
    item = event.for_spool()
    if event.kind == "answer":
        # A prompt with another id was interrupted, and this is not its answer.
        own = [kept for kept in map(files.read_json, paths) if kept.get("turn") == event.turn]
        prompts = [prompt for kept in own for prompt in kept.get("prompts", [])]
        prompts.sort(key=lambda prompt: prompt["timestamp"])
        item["prompts"] = prompts if event.turn else prompts[-1:]
    try:
        if event.answer:
            from memlite_hooks.privacy import fast

            item["answer"] = fast.mask(event.answer, settings)
            item["answer_size"] = len(event.answer)
    finally:
        # If masking ran out of time, the worker takes the answer from the transcript.
        _queue(event, item, settings)
        waiting.discard(paths)
        spool.start_worker(settings)


def _queue(event: Event, item: files.Fields, settings: Settings) -> None:
    try:
        spool.add(settings, item)
    except OSError as error:
        if event.kind == "answer":
            from memlite_hooks.hooks import notice, output

            output.write(event.agent.reply(event, "", notice.UNWRITTEN.format(error.strerror)))
        spool.note_missed(settings, event.agent.name, event.session_id)
        raise
