"""The small files beside the store, which a hook can write without waiting for it."""
