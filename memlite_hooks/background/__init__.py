"""The worker: what runs after a hook has returned."""
