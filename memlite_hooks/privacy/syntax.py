"""Secrets that their place gives away: in markup, a call, a command line or a table."""

import re
from collections.abc import Iterator

from memlite_hooks.privacy import bindings, names, values
from memlite_hooks.privacy.masks import Span

# What stands between a secret-like name and its value.
LINKS = [
    re.compile(link)
    for link in (
        r"(?: [^<>\n]{0,60})?>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\s]{3,200}\s{0,40}<)",  # <password>v<
        r"</\w{1,12}>\s{0,40}<\w{1,12}>",  # <key>password</key><string>v
        r"\\?[\"'][^<>\n]{0,60}?>(?=[^<\s]{3,200}<)",  # <entry key="password">v<
        r"\\?[\"'][^<>\n]{0,60}? (?:value|content)=",  # <add key="password" value="v"
        r"(?i)[\\\"']{0,3},?\s{1,40}[\\\"']{0,3}(?:parameter)?value[\\\"']{0,3} ?[:=] ?",
        r"(?i),ParameterValue=|[\"']? --(?:value|body|secret-string)[ =]",
        r"\" ?\{[^{}]{0,120}?default {0,20}= ?",  # a Terraform variable
        r"[\"']\)?\]? ?(?:,|\|\||\?\?|\?:|or) ?(?:default=)?(?=[\"'])",  # getenv("PASSWORD", "v")
        r"[\"'][\])]{1,2}\.(?:fill|type|send_?[kK]eys)\(",  # a browser test
        r":\[(?=[\w+/=-]{8,200}\])",  # Go's map[Token:[v]]
        r" [05789] (?=\S{6,200}(?:\n|$))",  # a router's `secret 0 v`
        r"\((?=[\"'])",  # setPassword("v")
        r"\[\d{0,4}\] ?= ?",  # char password[] = "v"
        r":?-(?=[^\s}]{4,200}\})",  # ${PASSWORD:-v}
        r": ?[|>][-+]?\n {1,40}",  # a YAML block
        r"[\"']? ?[:=]\s{1,40}(?=[\"'])",  # a value on the next line
        r"(?i) for [^\n:=]{1,60}[:=] ?",  # Password for 'alice': v
    )
]
SPACE = re.compile(r"[ \t]{1,40}(?![-=:(])")
VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`;|]{1,200}))"""
SAME_COMMAND = r"(?:[^\n|;]|(?<=\\)\n){0,200}?"
USER = r"""["'][^"'\n]{1,80}["']"""
QUOTED = r"""["']([^"'\n]{3,200})["']"""

# Places where the next thing is a password, whatever it looks like.
POSITIONS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:mysql\w{{0,60}}|mariadb[\w-]{{0,60}}|7za?|unrar)\b{SAME_COMMAND} -p{VALUE}",
        r"(?:sshpass|mongo(?:sh|dump|restore|export|import)?|login|uaac)\b"
        rf"{SAME_COMMAND} -p ?{VALUE}",
        rf"(?:redis|valkey)-cli\b{SAME_COMMAND} -a {VALUE}",
        rf"(?:sqlcmd|bcp|zip|ipmitool|mosquitto_\w{{1,60}})\b{SAME_COMMAND} -P ?{VALUE}",
        rf"(?:ldap\w{{1,60}}|add-generic-password)\b{SAME_COMMAND} -w {VALUE}",
        rf"ssh-keygen\b{SAME_COMMAND} -[NP] {VALUE}",
        rf"openssl\b{SAME_COMMAND} (?:-k |-pass(?:in|out|word)? pass:){VALUE}",
        r"htpasswd -\w{0,9}b\w{0,9} (?:-\w{1,9} ){0,5}(?:\S{0,60}[./]\S{0,60} )?\S{1,60} " + VALUE,
        rf"rabbitmqctl (?:add_user|change_password) \S{{1,60}} {VALUE}",
        rf"(?:curl|wget|https?|xh)\b{SAME_COMMAND} (?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])"
        r"""["']?[^\s:"']{0,80}:([^\s"'`]{1,200})""",
        rf"smbclient\b{SAME_COMMAND} -U ?[\"']?[^\s%]{{1,80}}%([^\s\"']{{1,200}})",
        r"(?:sqlplus|expdp|impdp) (?:-\w{1,60} )?\w{1,40}/([^\s@]{1,200})",
        rf"nmcli\b{SAME_COMMAND} (?:password|\S{{0,60}}psk) {VALUE}",
        r"net use\b[^\n]{0,200}? /user:\S{1,60} (?!/)(\S{3,200})",
        r"\bauth \w{1,40}:([^\s/\"']{4,200})(?!\S)",
        r":([^\s:@/\"']{3,200})@(?:tcp|unix)\(",
        r"(?m)^[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,60}:[\w*-]{1,60}:(\S{3,200})$",  # .pgpass
        r"""echo ["']?\w{1,40}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?(?:chpasswd|base64)""",
        rf"(?:echo(?: -n)?|printf(?: '%s')?) {VALUE} ?\| ?[^\n|]{{0,120}}?"
        r"(?:sudo -S|-stdin|--with-token|passphrase-fd|secrets? (?:create|set|put)|kinit)",
        rf"(?:identified|IDENTIFIED) (?i:(?:with \w{{1,60}} )?by) {QUOTED}",
        rf"(?:password|PASSWORD)(?i: for \S{{1,80}} =)? {QUOTED}",
        rf"ConvertTo-SecureString (?:-String )?{VALUE}",
        r"(?:[aA]uth(?:entic\w{1,5})? ?=? ?|[lL]og[iI]n|Credentials?|[sS]ign[iI]n\w{0,30}"
        r"|bind(?:_s)?|pw_set)"
        rf"[(\[] ?(?:{USER}|[\w.]{{1,40}}), ?{QUOTED}",
        rf"(?:getConnection|[cC]onnect|PDO|mysqli)\([^\n,]{{1,200}},(?: ?\d+,)? ?{USER}, ?{QUOTED}",
        rf"(?:jwt\.(?:sign|verify|encode|decode)\([^\n]{{1,120}}?,|createHmac\({USER},|hmac\.new\("
        rf"|Fernet\(|hashpw\(|bcrypt\.hash\w{{0,60}}\(|signWith\(|HMAC\d+\() ?b?{QUOTED}(?! ?:)",
        r"(?m)(?:^|> )AUTH (?:\w{1,40} )?(?!LOGIN|PLAIN)(\S{6,200})$",
        r"machine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (\S{1,200})",
        r"(\$(?:2[aby]|argon2id?|apr1|[156y])\$[\w$./+=,]{20,200})",
    )
]
COOKIES = re.compile(
    r"(?i:cookie)[\"']?[:= ] ?[\"']?((?:[\w.-]{1,60}=[^\s;\"']{0,4096};? ?){1,50})"
)
CELL_BORDER = re.compile(r"[|,\t]|(?<=[^\s|,]) {2,}+(?![|,])")
LONGEST_ROW = 1_000


def after_name(text: str, name: names.Name) -> Iterator[Span]:
    for link in LINKS:
        if match := link.match(text, name.end):
            yield from bindings.literal_at(text, match.end(), name)
    if (space := SPACE.match(text, name.end)) and _is_directive(text, name):
        yield from bindings.literal_at(text, space.end(), name)


def _is_directive(text: str, name: names.Name) -> bool:
    """Whether a space alone binds the value, as after a flag or in `requirepass v`."""
    before = text[max(0, name.start - 20) : name.start].rpartition("\n")[2].strip().lower()
    after = text[name.end : name.end + 200].partition("\n")[0].split()
    if name.written.startswith("-"):
        value = after[0].rstrip(".,") if after else ""
        return not value.isalpha() or len(after) == 1 or after[1].startswith(("-", "\\"))
    setter = before.endswith(("env", "set", "setx", "#define", "-x", "-gx", "setenv"))
    return (setter and not name.written.isalpha()) or (not before and len(after) == 1)


def in_position(text: str) -> Iterator[Span]:
    for pattern in POSITIONS:
        for match in pattern.finditer(text):
            group = match.lastindex or 0
            port_mapping = not match[group].strip("0123456789:.") and ":" in match[group]
            if not values.is_placeholder(match[group]) and not port_mapping:
                yield (*match.span(group), "password")
    for header in COOKIES.finditer(text):
        for cookie in re.compile(r"=([^\s;]{16,})").finditer(text, *header.span(1)):
            if values.is_random(cookie[1]):
                yield (*cookie.span(1), "token")


def in_tables(text: str) -> Iterator[Span]:
    """Find cells under a heading such as `password`, in Markdown, CSV or a database's output."""
    columns: dict[int, names.Name] = {}
    width = position = 0
    for line in text.split("\n"):
        cells = CELL_BORDER.split(line) if len(line) <= LONGEST_ROW else []
        if columns and len(cells) == width:
            for column, name in columns.items():
                value = cells[column].strip(" `\"'*")
                worded = name.kind == "password" and re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value)
                if " " not in value and (worded or values.is_password_shaped(value)):
                    start = position + line.find(value, sum(map(len, cells[:column])))
                    yield start, start + len(value), name.kind
        elif line.strip("-+=| "):
            width = len(cells)
            columns = _secret_columns(cells) if width > 1 else {}
        position += len(line) + 1


def _secret_columns(cells: list[str]) -> dict[int, names.Name]:
    headings = {n: "_".join(cell.lower().split()) for n, cell in enumerate(cells) if len(cell) < 30}
    return {
        column: name
        for column, heading in headings.items()
        for name in names.find(heading, heading)
        if name.trust > names.RANDOM_VALUE
    }
