"""The `memlite` command. Hooks are sent on their way before anything else is imported."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] != ["hook"] or arguments[1:] in (["--help"], ["-h"]):
        from memlite_hooks.app.cli.main import main as run_cli

        run_cli()
        return
    # A hook lives for milliseconds: collecting garbage and tearing down would be a tenth of them.
    gc.disable()
    try:
        from memlite_hooks.hooks import dispatch

        flags = arguments[1:]
        words = "=".join(flags).split("=")
        if len(words) == 2 and words[0] == "--agent":
            dispatch.run(words[1])
        elif flags:
            from memlite_hooks.app.flags import run

            dispatch.guarded(lambda settings: run(flags, settings))
        else:
            dispatch.run()
        sys.stderr.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
