"""Load the settings from ~/.memlite/config.toml and the environment."""

import os
from collections.abc import Mapping

from memlite_hooks.base import files
from memlite_hooks.base.errors import ConfigError, InputError, cause_of
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.settings import LISTS, SCALARS, Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import read_text_file

VARIABLES = {f"MEMLITE_{name.upper()}": name for name in SCALARS}
# A key that is not known but has one of these was probably meant to keep something out.
PRIVACY_STEMS = ("exclu", "redact", "priva", "enab", "disab", "capt")


def load() -> Settings:
    """Load the settings for a command, where a bad value is an error."""
    settings = load_leniently()
    if settings.problems:
        raise ConfigError("\n".join(settings.problems))
    return settings


def load_leniently(environment: Mapping[str, str] = os.environ) -> Settings:
    """Load the settings for a hook. A bad value keeps its default, and is listed in `problems`."""
    settings = Settings()
    paths = HomePaths()
    values, fault = _read(paths)
    for key, value in values.items():
        name = key.lower().replace("-", "_").removeprefix("memlite_")
        if name in SCALARS or name in LISTS:
            _assign(settings, name, value, f"{key} in {paths.config}")
        else:
            written = f"{name} {value}".lower()
            settings.privacy_unknown |= any(stem in written for stem in PRIVACY_STEMS)
            known = ", ".join([*SCALARS, *LISTS])
            settings.problems.append(f"{paths.config} has no setting {key[:40]!r}. Use: {known}.")
    for variable, name in VARIABLES.items():
        if value := environment.get(variable, "").strip():
            _assign(settings, name, value, variable)
    if fault:
        # The file may switch memlite off, exclude this folder or name another store.
        settings.privacy_unknown = True
        settings.recall = False
        settings.problems.append(f"Cannot read {paths.config}: {fault}. Correct or remove it.")
    return settings


def _assign(settings: Settings, name: str, value: object, origin: str) -> None:
    try:
        setattr(settings, name, (SCALARS.get(name) or LISTS[name])(value))
    except ValueError as wanted:
        # A list may spell out the very secret that it is meant to mask.
        shown = "not valid" if name in LISTS else repr(value)[:80]
        settings.problems.append(f"{origin} is {shown}. Set it to {wanted}.")
        settings.privacy_unknown |= name in ("exclude_paths", "redact_patterns")


def _read(paths: HomePaths) -> tuple[files.Fields, str]:
    """Return the config file's values, or none and what is wrong with it."""
    try:
        text = read_text_file(paths.config)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.exists(paths.parsed_config):
            files.remove(paths.parsed_config)  # it may spell out what a pattern was to mask
        return {}, ""
    except (OSError, InputError) as error:
        return {}, cause_of(error)
    # Importing tomllib would cost each prompt a third of Python's own start.
    parsed = files.read_json(paths.parsed_config) if os.access(paths.parsed_config, os.R_OK) else {}
    digest = short_id(text)
    if parsed.get("digest") != digest:
        parsed = {"digest": digest, **_parse(text)}
        try:
            files.write_json(paths.parsed_config, parsed)
        except (OSError, TypeError, ValueError, RecursionError):
            pass  # the folder is read-only, or JSON cannot hold a value: parse it each time
    return parsed.get("values", {}), parsed.get("fault", "")


def _parse(text: str) -> files.Fields:
    import tomllib

    try:
        return {"values": tomllib.loads(text)}
    except (ValueError, RecursionError) as error:
        last_line = text.rstrip().count("\n") + 1
        return {"fault": str(error).replace("end of document", f"line {last_line}, its end")}
