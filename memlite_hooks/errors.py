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


class StoreError(MemliteError):
    pass


class DamagedStoreError(StoreError):
    pass
