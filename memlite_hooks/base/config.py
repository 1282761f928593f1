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
# Set for a note-taker. If that is itself an agent with our hooks, they must do nothing.
IN_NOTE_TAKER = "MEMLITE_IN_NOTE_TAKER"
# A key that is not known but has one of these was probably meant to keep something out.
PRIVACY_STEMS = ("exclu", "redact", "priva", "enab", "disab", "capt", "pause", "_off")
SWITCHES = ("enabled", "capture", "recall")


def load() -> Settings:
    """Load the settings for a command, where a bad value is an error."""
    settings = load_leniently()
    if settings.problems:
        raise ConfigError("\n".join(settings.problems))
    return settings


def load_leniently(environment: Mapping[str, str] = os.environ) -> Settings:
    """Load the settings for a hook. A bad value keeps its default, and is listed in `problems`.

    A privacy switch is the exception: what was mistyped there most likely meant "off".
    """
    settings = Settings()
    paths = HomePaths()
    values, fault = _read(paths)
    for key, value in values.items():
        name = setting_name(key)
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
    for variable in mistyped_variables(environment):
        settings.enabled, settings.is_off_by_mistake = False, True
        settings.problems.append(
            f"{variable[:40]} is no setting, and looks like a privacy switch. Unset it, and use "
            "MEMLITE_ENABLED=false or the config file."
        )
    if IN_NOTE_TAKER in environment:
        settings.enabled = False
    if fault:
        # The last good values say what stays out for certain. The file may now keep out more.
        settings.privacy_unknown = True
        settings.recall = False
        settings.problems.append(f"Cannot read {paths.config}: {fault}. Correct it.")
    return settings


def mistyped_variables(environment: Mapping[str, str]) -> list[str]:
    """Name the variables that are no setting, but were probably meant to keep something out."""
    ours = (name for name in environment if name[:7].upper() == "MEMLITE" and name not in VARIABLES)
    likely = (name for name in ours if any(stem in name.lower() for stem in PRIVACY_STEMS))
    return [name for name in likely if environment[name].strip()]


def setting_name(key: str) -> str:
    return key.lower().replace("-", "_").removeprefix("memlite_")


def _assign(settings: Settings, name: str, value: object, origin: str) -> None:
    try:
        setattr(settings, name, (SCALARS.get(name) or LISTS[name])(value))
    except ValueError as wanted:
        # A list may spell out the very secret that it is meant to mask, and a command a key.
        shown = "not valid" if name in (*LISTS, "note_taker") else repr(value)[:80]
        settings.problems.append(f"{origin} is {shown}. Set it to {wanted}.")
        # The file can be corrected, and its turns then stored. A session's variable cannot.
        waits = name in ("enabled", "capture") and origin not in VARIABLES
        settings.privacy_unknown |= waits or name in ("exclude_paths", "redact_patterns")
        if name in SWITCHES:
            settings.is_off_by_mistake = True
            if not waits:
                setattr(settings, name, False)
            elif name == "enabled":
                settings.recall = False


def _read(paths: HomePaths) -> tuple[files.Fields, str]:
    """Return the config file's values and no fault, or else its last good values and the fault."""
    # Importing tomllib would cost each prompt a third of Python's own start.
    parsed = files.read_json(paths.parsed_config) if os.access(paths.parsed_config, os.R_OK) else {}
    values = parsed.get("values", {})
    try:
        text = read_text_file(paths.config)
    except (FileNotFoundError, NotADirectoryError):
        _keep_parsed(paths, {}, over=parsed)
        return {}, ""
    except (OSError, InputError) as error:
        return values, cause_of(error)
    digest = short_id(text)
    if parsed.get("digest") == digest:
        return values, parsed.get("fault", "")
    fresh = {"digest": digest, "values": values, "fault": ""} | _parse(text)
    _keep_parsed(paths, fresh, over=parsed)
    return fresh["values"], fresh["fault"]


def _keep_parsed(paths: HomePaths, fresh: files.Fields, over: files.Fields) -> None:
    try:
        if over:
            files.remove(paths.parsed_config)  # it may spell out what a pattern was to mask
        if fresh:
            files.write_json(paths.parsed_config, fresh)
    except (OSError, TypeError, ValueError, RecursionError):
        pass  # the folder is read-only, or JSON cannot hold a value: parse it each time


def _parse(text: str) -> files.Fields:
    import tomllib

    try:
        return {"values": tomllib.loads(text)}
    except (ValueError, RecursionError) as error:
        last_line = text.rstrip().count("\n") + 1
        return {"fault": str(error).replace("end of document", f"line {last_line}, its end")}
