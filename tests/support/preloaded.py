"""What `warm` has loaded before it forks."""

import gc
import importlib
import pkgutil

import memlite_hooks
from memlite_hooks.memory import indexing

for module in pkgutil.walk_packages(memlite_hooks.__path__, "memlite_hooks."):
    importlib.import_module(module.name)
for library in ("filelock", "rich.progress", "tomllib", "tests.support.warm"):
    importlib.import_module(library)
indexing.load_model("")
gc.freeze()
