"""Memory for coding agents. Every hook imports this file, so it imports nothing until asked."""

__version__ = "0.2.0"
__all__ = ["MemliteError", "Memory", "__version__"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.api import Memory
    from memlite_hooks.base.errors import MemliteError
else:

    def __getattr__(name: str) -> object:
        homes = {"Memory": "api", "MemliteError": "base.errors"}
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{homes[name]}"), name)
