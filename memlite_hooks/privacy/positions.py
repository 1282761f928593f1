"""Places in command lines, calls and files where the next thing is a password, however it looks."""

import re
from collections.abc import Iterator

from memlite_hooks.privacy import values
from memlite_hooks.privacy.masks import Span

VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`;|]{1,200}))"""
SAME_COMMAND = r"(?:[^\n|;]|(?<=\\)\n){0,200}?"
USER = r"""["'][^"'\n]{1,80}["']"""
QUOTED = r"""["']([^"'\n]{3,200})["']"""
WORD = r"""(?:"[^"\n]{1,100}"|'[^'\n]{1,100}'|\S{1,100})"""

# Programs, and what comes before the password among their arguments.
ARGUMENTS = (
    ("mysql mariadb 7z unrar", r"[\w-]{0,60}", r"-p"),
    ("rar", r"(?<!\wrar)", r"-h?p"),
    (
        "sshpass login uaac cqlsh cypher-shell psexec PsExec unlock-keychain create-keychain",
        "",
        r"-p ?",
    ),
    ("mongo", r"(?:sh|dump|restore|export|import|stat|top)?", r"-p ?"),
    ("ncftp", r"\w{0,4}", r"-p ?"),
    ("redis-cli valkey-cli", "", r"-a "),
    ("sqlcmd osql isql bcp zip ipmitool", "", r"-P ?"),
    ("mosquitto_", r"\w{1,60}", r"-P ?"),
    ("ldap", r"\w{1,60}", r"-w "),
    ("add-generic-password add-internet-password", "", r"-w "),
    ("ssh-keygen", "", r"-[NP] "),
    ("openssl", "", r"(?:-k |-pass(?:in|out|word)? pass:)"),
    ("nmcli", "", r"(?:password|\S{0,60}psk) "),
    ("mysqladmin", "", r"password "),
    ("snmp", r"(?:bulk)?(?:walk|get|set)", r"-[cAX] "),
    ("schtasks", "", r"(?i:/r?p) "),
    ("freerdp signtool cmdkey", "", r"/p(?:ass)?[: ]"),
    ("lftp", "", r"""(?:-u|--user) ?["']?[^\s,]{1,80},"""),
)
# Words of which the lowered text must have one, and a pattern whose last group is the secret.
PATTERNS = (
    *(
        (name.lower(), rf"{name}{ending}\b{SAME_COMMAND} {flag}{VALUE}")
        for names, ending, flag in ARGUMENTS
        for name in names.split()
    ),
    (
        "htpasswd",
        r"htpasswd -\w{0,9}b\w{0,9} (?:-\w{1,9} ){0,5}(?:\S{0,60}[./]\S{0,60} )?\S{1,60} " + VALUE,
    ),
    ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password|authenticate_user) {WORD} {VALUE}"),
    ("security", rf"security import\b{SAME_COMMAND} -P {VALUE}"),
    ("wpa_passphrase", rf"wpa_passphrase {WORD} (?![|>]){VALUE}"),
    ("-setairportnetwork", rf"-setairportnetwork \w{{1,9}} {WORD} {VALUE}"),
    ("alias", rf"mc alias set {WORD} {WORD} {WORD} {VALUE}"),
    (
        "curl wget http xh",
        rf"(?:curl|wget|https?|xh)\b{SAME_COMMAND} (?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])"
        r"""["']?[^\s:"']{0,80}:([^\s"'`]{1,200})""",
    ),
    (
        "smbclient rpcclient",
        rf"(?:smb|rpc)client\b{SAME_COMMAND} -U ?[\"']?[^\s%]{{1,80}}%([^\s\"']{{1,200}})",
    ),
    (
        "sqlplus expdp impdp sqlldr rman jdbc:oracle",
        r"(?:(?:sqlplus|expdp|impdp|sqlldr|rman target) (?:-\w{1,60} )?(?:userid=)?"
        r"""|jdbc:oracle:\w{1,9}:)["']?[\w#$]{1,40}/([^\s@]{1,200}(?:@[^\s@:/(]{1,60}(?=@))?)""",
    ),
    (":1521", r"\b\w{1,40}/([^\s@/]{3,200})@/{0,2}[\w.-]{1,100}:1521\b"),
    ("net", r"(?i)net use\b[^\n]{0,200}? /user:\S{1,60} (?!/)(\S{3,200})"),
    ("net", rf"(?i)net use (?:[a-z*]:? )?\\\\{WORD} (?![/*]){VALUE}(?= /u)"),
    ("net", rf"(?im)net user {WORD} (?![/*]){VALUE}(?= /|`|\r?$)"),
    ("using", rf"(?i)connect to \w{{1,40}} user \w{{1,40}} using {VALUE}"),
    ("setuser", r"(?i)acl setuser\b[^\n]{0,200}? ['\"]?>([^\s'\"]{3,200})"),
    ("community", r"(?m)(?:snmp-server community|^r[ow]community6?) (?!public|private)(\S{3,200})"),
    (
        "auth",
        r"(?:_AUTH|AuthIdent)[\"']? ?[:=] ?[\"']?[\w.-]{1,40}[:/](?!/)"
        r"([^\s/\"']{4,200})(?![^\s\"'])",
    ),
    ("option", rf"(?m)^[ \t]{{0,40}}option (?:key|password) {QUOTED}"),
    ("certificate", rf"X509Certificate2?\(\s{{0,40}}(?:{USER}|[\w.]{{1,40}}),\s{{0,40}}{QUOTED}"),
    ("auth", r"\bauth \w{1,40}:([^\s/\"']{4,200})(?!\S)"),
    ("@tcp( @unix(", r":([^\s:@/\"']{3,200})@(?:tcp|unix)\("),
    # .pgpass, and Postfix's sasl_passwd
    (":", r"(?m)^[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,60}:[\w*-]{1,60}:(\S{3,200})$"),
    ("]", r"(?m)^\[[\w.-]{3,100}\](?::\w{1,12})?[ \t]{1,40}[\w.@+-]{1,80}:(\S{6,200})$"),
    (
        "chpasswd base64",
        r"""echo ["']?\w{1,40}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?(?:chpasswd|base64)""",
    ),
    (
        "echo printf",
        rf"(?:echo(?: -n)?|printf(?: '%s')?) {VALUE} ?\| ?[^\n|]{{0,120}}?"
        r"(?:sudo -S|-stdin|--with-token|passphrase-fd|secrets? (?:create|set|put)|kinit)",
    ),
    ("identified", rf"(?:identified|IDENTIFIED) (?i:(?:with \w{{1,60}} )?by) {QUOTED}"),
    ("password", rf"(?:password|PASSWORD)(?i: for \S{{1,80}} =)? {QUOTED}"),
    ("securestring", rf"ConvertTo-SecureString (?:-String )?{VALUE}"),
    (
        "auth login credential signin bind pw_set",
        r"(?:[aA]uth(?:entic\w{1,5})? ?=? ?|[lL]og[iI]n|Credentials?|[sS]ign[iI]n\w{0,30}"
        r"|bind(?:_s)?|pw_set)"
        rf"[(\[] ?(?:{USER}|[\w.]{{1,40}}), ?{QUOTED}",
    ),
    (
        "connection( connect( pdo( mysqli(",
        rf"(?:getConnection|[cC]onnect|PDO|mysqli)\([^\n,]{{1,200}},(?: ?\d+,)? ?{USER}, ?{QUOTED}",
    ),
    (
        "jwt. hmac fernet( hashpw( bcrypt. signwith(",
        rf"(?:jwt\.(?:sign|verify|encode|decode)\([^\n]{{1,120}}?,|createHmac\({USER},|hmac\.new\("
        rf"|Fernet\(|hashpw\(|bcrypt\.hash\w{{0,60}}\(|signWith\(|HMAC\d+\() ?b?{QUOTED}(?! ?:)",
    ),
    ("auth", r"(?m)(?:^|> )AUTH (?:\w{1,40} )?(?!LOGIN|PLAIN)(\S{6,200})$"),
    ("machine", r"machine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (\S{1,200})"),
    ("$", r"(\$(?:2[aby]|argon2id?|apr1|[156y])\$[\w$./+=,]{20,200})"),
)
COOKIES = r"(?i:cookie)[\"']?[:= ] ?[\"']?((?:[\w.-]{1,60}=[^\s;\"']{0,4096};? ?){1,50})"


def find(text: str, lowered: str) -> Iterator[Span]:
    for words, pattern in PATTERNS:
        if any(map(lowered.__contains__, words.split())):
            for match in re.finditer(pattern, text):
                group = match.lastindex or 0
                port_mapping = not match[group].strip("0123456789:.") and ":" in match[group]
                if not values.is_placeholder(match[group]) and not port_mapping:
                    yield (*match.span(group), "password")
    for header in re.finditer(COOKIES, text) if "cookie" in lowered else ():
        for cookie in re.compile(r"=([^\s;]{16,})").finditer(text, *header.span(1)):
            if values.is_random(cookie[1]):
                yield (*cookie.span(1), "token")
