"""browser."""

import secrets
import threading
import webbrowser

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import config

HOST, PORT = "127.0.0.1", 4010


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=PORT,
    show_default=True,
    help="0 picks a free one.",
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def browser(port: int, no_open: bool) -> None:
    """Read and correct your memories on a local page, until Ctrl-C.

    \b
      memlite browser
    """
    from memlite_hooks.app import serving

    place = access.Access(config.load(), common.this_project())
    with place.reading():
        pass  # a store that cannot be read is better reported here than on every page
    listener, token = serving.listen(HOST, port), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    click.echo(address := f"http://{HOST}:{port}/?token={token}")
    click.echo(
        "Anyone with this address can read and change your memories. Ctrl-C stops it.", err=True
    )
    if not no_open:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    from memlite_hooks.app.web import app

    serving.run(app.build(place, token, port), listener)
