"""Expected failures. A message names the cause and the fix, and never quotes a conversation."""


class MemliteError(Exception):
    """Something that the user can put right."""


class ConfigError(MemliteError):
    pass


class InputError(MemliteError):
    pass


class ModelError(MemliteError):
    pass


class RedactionError(MemliteError):
    pass


class SyncError(MemliteError):
    pass


class NoteTakerError(MemliteError):
    """The note-taker gave no answer. What it `said` may quote a turn, and is never logged."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class StoreError(MemliteError):
    """The store cannot be used. `fix` is the command that `doctor` suggests."""

    def __init__(self, message: str, fix: str = "memlite doctor --fix") -> None:
        super().__init__(message)
        self.fix = fix


class DamagedStoreError(StoreError):
    pass


def cause_of(error: Exception) -> str:
    """Give an error's message, without the number and path that the system adds to its own."""
    return getattr(error, "strerror", None) or str(error)
