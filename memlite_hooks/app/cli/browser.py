"""The `browser` command, which serves the local page."""

import secrets
import threading
import webbrowser

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import config

HOST = "127.0.0.1"


@click.command()
@common.port_option(4010)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def browser(port: int, no_open: bool) -> None:
    """Read and correct your memories on a local page, until Ctrl-C.

    \b
      memlite browser
    """
    from memlite_hooks.app import serving  # slow, and `memlite --help` loads this module

    place = access.Access(config.load(), common.this_project())
    with place.reading():
        pass  # a store that cannot be read is better reported here than on every page
    listener = serving.listen(HOST, port)
    _, port = listener.getsockname()
    token = secrets.token_urlsafe(24)
    address = f"http://{HOST}:{port}/?token={token}"
    click.echo(address)
    warning = "Anyone with this address can read and change your memories. Ctrl-C stops it."
    click.echo(warning, err=True)
    if not no_open:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    from memlite_hooks.app.web import app

    serving.run(app.build(place, token, port), listener)
