"""Take keys, tokens and passwords out of a text, leaving `[redacted KIND]` in their place.

A secret is known by its shape or by the name it is given, never by looking random: commit hashes and UUIDs
look random too. A hook runs this at every turn, so a pattern is compiled only once one of its hints is seen.
A repeat that can fail is bounded, or cannot start again inside itself, which keeps the time linear.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..core.values.errors import UsageError
from ..core.values.page import MAX_PAGE_BYTES

MARK = "[redacted"
_PASSES = 4  # where secrets are run together, a mark can show where another one ends


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...] = ()  # what was taken out, each kind once


class _Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # in lower case. No match is without one of them
    pattern: str  # the group that closes last is the secret
    is_secret: Callable[[re.Match[str], str], bool]


def redact(text: str) -> Redacted:
    """Redacting the result again changes nothing. A text that no page could hold is refused."""
    if len(text) > MAX_PAGE_BYTES:
        raise UsageError("The text is over the limit of 16 MiB.")
    kinds: dict[str, None] = {}
    for _ in range(_PASSES):
        before, seen = text, set(filter(text.lower().__contains__, _HINTS))
        for rule in _RULES:
            if not seen.isdisjoint(rule.hints):
                text = re.sub(rule.pattern, partial(_replace, rule, kinds), text, flags=re.ASCII)
        if text == before:
            break
    return Redacted(text, tuple(kinds))


def _replace(rule: _Rule, kinds: dict[str, None], match: re.Match[str]) -> str:
    group = match.lastindex or 0
    if MARK in match[group] or not rule.is_secret(match, match[group]):
        return match[0]
    kinds[rule.kind] = None
    start, end = match.span(group)
    return f"{match.string[match.start() : start]}{MARK} {rule.kind}]{match.string[end : match.end()]}"


def _is_issued(match: re.Match[str], token: str) -> bool:
    """Not words joined by dashes, such as `sk-learn-for-beginners`, nor a manual's `ghp_xxxxxxxx`."""
    parts = re.split(r"[-_.:/]", token)
    wordy = all(re.fullmatch(r"[A-Z]?[a-z]{0,14}\d{0,4}|[A-Z]{1,14}", part) for part in parts)
    return not wordy and "xxxxxxxx" not in token.lower()


def _is_literal(match: re.Match[str], value: str) -> bool:
    """Not a placeholder for a secret, such as `$TOKEN`, `<password>` or `your-key-here`."""
    return not re.fullmatch(_PLACEHOLDER, value, re.ASCII)


def _is_credential(match: re.Match[str], value: str) -> bool:
    return _is_literal(match, value) and not re.fullmatch(r"(?:[A-Z]?[a-z]{1,14}+[-_./]?)+", value)


def _is_assigned(match: re.Match[str], value: str) -> bool:
    """Whether what follows a name such as `password` is its value, and not code or the rest of a sentence."""
    name, sign, bare = match["name"], match["sign"], match["bare"] is not None
    if not _is_literal(match, value) or _is_code(match, value):
        return False
    is_words = _is_words(value)
    is_setting = sign in ("=", ">") or "value" in sign.lower()
    is_setting = is_setting or (name.isupper() and sign.strip() in ("=", ":"))
    if _names_password(name):
        line_ends = match.string[match.end() : match.end() + 1] in ("", "\r", "\n")
        is_plain = is_setting or not bare or (line_ends and sign.strip() == ":")
        return len(value) >= 4 and (is_plain or (not is_words and len(value) >= 6 and value.isascii()))
    if " " in value or not value.isascii() or (name == "_KEY" and not re.search(r"\d", value)):
        return False
    if is_words:
        return name.isupper() and sign == "=" and len(value) >= 12
    is_short_hash = bare and not is_setting and re.fullmatch(r"[0-9a-f]{7,12}", value)
    return len(value) >= 8 and not is_short_hash


def _is_argument(match: re.Match[str], value: str) -> bool:
    """Whether what follows such a name after only a space is its value. Far more often it is prose."""
    name, before = match["name"], _before(match)
    if not _is_literal(match, value) or _is_code(match, value):
        return False
    is_option = bool(re.search(r"(?<![\w-])--?[\w-]*\Z", before))
    if _names_password(name):
        is_sql = name.isupper() or re.search(r"(?i)\b(?:create|alter) (?:user|role) [^;\n]*\Z", before)
        is_quoted = match[0][-1] in "'\"" and (is_option or is_sql)
        if is_quoted or re.search(_AFTER_USER, before):
            return True
    if is_option or re.search(r"\b(?:set|SET|setx|ENV) \S*\Z", before):
        is_one_long_word = value.isalpha() and len(value) >= 12
        return len(value) >= 6 and (not _is_words(value) or (is_option and is_one_long_word))
    return len(value) >= (8 if _names_password(name) else 20) and _is_jumbled(match, value)


def _is_short_option(match: re.Match[str], value: str) -> bool:
    """`-p` is as often a port, a path or a package. So it must follow a login, or its value be jumbled."""
    if re.search(_AFTER_LOGIN, _before(match), re.ASCII):
        return _is_typed(match, value)
    if re.search(_AFTER_USER_OPTION, _before(match), re.ASCII):
        return _is_typed_and_no_word(match, value)
    return bool(match["gap"]) and len(value) >= 8 and value != value.lower() and _is_jumbled(match, value)


def _is_typed(match: re.Match[str], value: str) -> bool:
    """For what stands where a command takes a password: it is no port, path or placeholder."""
    is_port_or_path = re.fullmatch(r"\d{1,5}|[\d.]*:[\d:]+(?:/\w+)?|[.~]?/.*", value)
    return len(value) >= 4 and not is_port_or_path and _is_literal(match, value.removeprefix("user:"))


def _is_typed_and_no_word(match: re.Match[str], value: str) -> bool:
    """For a place where a name, or the rest of a sentence, may stand as well."""
    is_quoted = match[0][-1] in "'\""
    return len(value) >= 6 and _is_typed(match, value) and (is_quoted or not _is_words(value.rstrip(".")))


def _before(match: re.Match[str]) -> str:
    """What leads up to a match. A command that is continued over several lines is joined."""
    return re.sub(r"\\\r?\n\s*", " ", match.string[max(0, match.start() - 200) : match.start()])


def _is_cookie(match: re.Match[str], pairs: str) -> bool:
    return len(pairs) >= 12 and _is_literal(match, pairs.partition("=")[2].split(";")[0])


def _is_jumbled(match: re.Match[str], value: str) -> bool:
    """Letters and digits, but no path, version, commit or name such as `Http2Client`."""
    names = r"[0-9a-f-]+|(?:[A-Z]?[a-z]{3,}+\d?[-_]?)+|[A-Z\d_-]+|.*[./:=( ].*"
    is_name = re.fullmatch(names, value.rstrip(";,)"))
    return bool(re.search(r"\d", value)) and value.isascii() and not is_name and _is_literal(match, value)


def _is_words(value: str) -> bool:
    return len(value) < 32 and bool(re.fullmatch(_WORDS, re.sub(_TERMS, "term", value, flags=re.ASCII)))


def _is_code(match: re.Match[str], value: str) -> bool:
    is_quoted = match["bare"] is None and match[0][-1] != "`"
    return not is_quoted and bool(re.fullmatch(_EXPRESSION, value, re.ASCII))


def _names_password(name: str) -> bool:
    return bool(re.search("(?i)pass|pw|psk|identified", name))


_PLACEHOLDER = (
    r"(?is)\$[{(].*|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+)|%\w+%"
    r"|%\(?\w*\)?s|<.*>|&lt;.*|[<{][a-z_{].*|\[.*\]|[x*•.…_#-]*"
    r"|.*(?:xxxxx|\*\*\*|\.\.\.|…).*|(?:your|insert|enter|replace|example)[-_ a-z]*"
    r"|(?:my|the|a|new|old|db|user)?[-_ ]?(?:pass(?:word|wd)?|pwd|secret|token|(?:api)?[-_ ]?key)"
    r"|true|false|null|none|nil|undefined|yes|required|optional|string|text|bool|bytes"
    r"|redacted|hidden|unset|empty|(?:https?|op|vault)://.*|(?-i:(?:~|\.\.?|/[a-z]+|/Users)/[\w./-]*)"
    r"|[a-z]:\\.*"
)
# A call, an index, an attribute, or a variable that is named for what it holds.
_EXPRESSION = (
    r"(?:[A-Za-z_]+|[a-z_][\w.:]*[._]\w{1,40})[(\[<][\w.,=|()\[\]<>\"']*|[A-Za-z_]+(?:\.[A-Za-z_]+\d?)+"
    r"|(?i:[a-z_]*(?:password|passwd|secret|token|_key))|SecretStr"
)
_WORDS = r"_?(?:[A-Z]?[a-z]++[-_/ :]{0,2})+[A-Z]?|[A-Z_]+"
# Words with digits or capitals in them, with which people describe a secret.
_TERMS = (
    r"(?i)\b(?:(?:base|sha|md|utf|aes|rsa|[hr]s|argon|pbkdf|oauth|rot|v)-?\d{1,4}(?:id)?|\d{1,4}(?=-[a-z]))\b"
    r"|\b(?-i:[A-Z]{2,5}(?=-[a-z]))"
)
_KEY_FOR = "api|access|secret|private|signing|encryption|master|license|account|auth|client|subscription"
_NAME = (
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)|(?:_|--|require|store|key|db|ssh)pass|_?pwd|[_-]pw|\bpsk"
    r"|(?<=[ /])pass(?=:\S)|\bpass(?==(?!\d+\b))"
    r"|identified(?: with \w{1,40})? by|secret(?:_key_base)?|token|credentials?"
    rf"|(?:{_KEY_FOR})[-_ ]?key(?:-data)?)"
    r"|_auth|(?<!CACHE)(?<!PUBLIC)(?<!PRIMARY)(?<!IDEMPOTENCY)(?<!SORT)(?<!PARTITION)_KEY)"
)
# Between a name and its value: a sign, SQL's `FOR user`, a call's bracket or comma, or a `value` field.
_SIGN = (
    r"""(?:\\?["'`]\]?|\*\*)?(?P<sign>[ \t]{0,40}(?:=>|:=|::(?= )|[:=\uff1a](?![:=]))(?:\*\*)?[ \t]{0,40}"""
    r"""| FOR \S{1,80} = |(?:(?<=[dD])\(|(?<=[A-Z]["']), ?)(?=["'](?![A-Z\d_]++["'])[^\s"']{0,80}?\d)"""
    r"""| is:? |(?:,?[\s>+]{1,40}|,)["']?(?:Parameter)?[vV]alue["']? ?[:=] ?)"""
    r"(?:(?<=: )[|>][-+]?\r?\n[ \t]{1,40})?"  # YAML's value on the next line
)
# The same in XML. The name is an element's own, an attribute's value, or the text of the element before.
_ELEMENT = (
    r"""(?:["']|</\w{1,20}>\s{0,80}+<(?:value|string))?(?: [^<>]{0,200})?"""
    r"(?P<sign>>)\s{0,80}+(?:<!\[CDATA\[)?(?P<bare>[^<>\n]{1,4096}?)(?=(?:\]\]>)?\s{0,80}+</)"
)
_VALUE = (
    r"""(?:\\"([^"\\\n]{1,4096})\\"|"((?:[^"\\\n]|\\.){1,4096}+)"|N?'([^'\n]{1,4096})'|`([^`\n]{1,4096})`"""
    r"|[\u2018\u201c]([^\u2018\u2019\u201c\u201d\n]{1,4096})[\u2019\u201d]"  # curly quotes
    r"""|["'`]?(?P<bare>(?:[^\s"'`\\&,;.)}]|[&,;](?![\w-]{1,40}=)(?=[^\s"'`])|[.)}](?=[^\s"'`.,;)}]))++))"""
)
_KEY_HINTS = ("_key", "-key", *(f"{use}{gap}key" for use in _KEY_FOR.split("|") for gap in ("", " ")))
_NAME_HINTS = ("pass", "pw", "psk", "secret", "token", "credential", "_auth", "identified", *_KEY_HINTS)
_OPTIONS = r"(?: +--?\w\S*+(?: +[^\s-]\S*+)?| +\w+[.:]\S++)* *\Z"  # a command's, so far
_AFTER_LOGIN = rf"(?:sshpass|(?<![:/])login){_OPTIONS}"
_AFTER_USER_OPTION = rf"(?:sql\w*| -[uU] \S+| --user\w*[ =]\S+){_OPTIONS}"
# A user's name, in netrc or as an option. The password is next.
_AFTER_USER = r"\b(?:machine\s+\S+|default)\s+login\s+\S+\s+\Z| (?:-u|--user\w*)[ =]\S+ +--\Z"
# After no letter or digit, unless that ends an escape: JSON's `\n`, an address's `%3D`, a terminal's colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_BREAK = r"(?:[\s>]|\\[nr])"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----"
    # One that was cut short.
    rf"|(?:{_BREAK}++(?:[A-Za-z-]{{4,9}}: [^\n\\]{{0,80}}+|[A-Za-z0-9+/=]{{16,}}+))++)"
)
_WEBHOOK = r"(?:hooks\.slack\.com/[a-z]{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})"
_URL_PASSWORD = r"""://[^\s:/"'<>\[]{0,256}:(?!\d+/)([^\s"<>]{1,256}?)@(?=[\w\[${<])(?![^\s/@]{0,64}@)"""
_URL_SIGNATURE = r"[?&](?:sig|[\w-]{0,10}Signature)=([\w%+/=-]{20,})"
_AUTHORIZATION = (
    r"""(?i)(?:\bbearer(?=[ \t])|authorization["']?[:=] ?["']?"""
    r"(?:(?:basic|token|bot)(?=[ \t])|(?:[a-z]{3,10} )?(?=[\w+=~-]{20})))"  # any other scheme, or none
    r"""[ \t]{0,8}([\w+/=~-](?:\.?[\w+/=~-]){11,})"""
)
_COOKIE = (
    r"""(?i)(?:\bcookie["']?: ?|--cookie |\bcurl (?:\S++ ){0,20}?-b )"""
    r"""["']?([\w.-]{1,64}="?[^\s"'`;]++(?:; ?[^\s"'`;]++)*+)"""
)
_USER_AND_PASSWORD = (
    r"(?<!\S)(?:-[sSfkLi]{0,4}[uU] ?|--(?:proxy-user|user|auth)[ =])"
    r"""["']?[\w.@-]{1,64}[:%]([^\s"'`]{6,})"""
)
_DATABASE_LOGIN = r"\b(?:sqlplus|expdp|impdp)(?: -\w++){0,16}+ \w++/([^\s@]++)|\w:([^\s:]{4,200})@tcp\("

# Commands, as a shell reads them.
_SPACE = r"(?:[ \t]|\\\r?\n)++"
_ARGUMENT = r"(?!(?:and|for|in|is|of|the|to|was|mkdir)\s)[^\s|;&`]{1,200}+"  # those words end the command
_ARGUMENTS = rf"(?:{_SPACE}{_ARGUMENT}){{0,16}}?{_SPACE}"  # as few as will do, within one command
_WORD = r"""(?<!\[redacted )(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s"'`|-][^\s"'`]{0,4096}+))"""
_SHORT_OPTION = rf" -(?:[pP]|(?:[aw]|-auth|-key|-pat)(?= ))(?P<gap> ?){_WORD}"
_SHORT_OPTION_HINTS = (" -p", " -a ", " -w ", "--auth ", "--key ", "--pat ")
_READS_PASSWORD = (
    r"(?<![\w/-])(?:--(?:password-stdin|passphrase-fd|with-token)|login|(?:ch|smb|ht)?passwd|kinit|cryptsetup"
    r"|sudo(?: -\w++){0,16}? -[a-z]*S|secrets? (?:create|put|set))\b"
)
_ECHO = r"""\b(?:echo|printf)(?: -[neE]++| ["']?%s(?:\\n)?["']?)*+ """
_PIPED = rf"{_ECHO}{_WORD} *\|(?! *(?:grep|tee) )(?=[^|;&\n]{{0,200}}?{_READS_PASSWORD})"
# With these programs the part after the user's name is a password, even if it is a plain word.
_WEB_LOGIN = (
    rf"{_START}(?:curl|lftp|smbclient){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--user[ =])"
    r"""["']?[\w.@-]{1,64}[:%,]([^\s"'`]++)"""
)
_REDIS_LOGIN = rf"(?m)(?:^|> )AUTH (?:[\w.-]{{1,64}} )?{_WORD}(?=\r?$)"
_SECURE_STRING = rf"(?i)ConvertTo-SecureString (?:-String )?{_WORD}"
_HERE_STRING = rf"{_READS_PASSWORD}[^|;&\n<]{{0,200}}+<<< ?{_WORD}"


def _option(programs: str, *options: str) -> _Rule:
    """The options that give these programs a password. One that ends in no space is joined to it."""
    pattern = rf"{_START}(?<![_-])(?:{programs})(?:\.exe)?{_ARGUMENTS}(?:{'|'.join(options)}){_WORD}"
    return _Rule("password", tuple(f" {option.lower()}" for option in options), pattern, _is_typed)


def _last_argument(*commands: str) -> _Rule:
    """The commands that end in a password, or have only Windows' options after it."""
    pattern = rf"{_START}(?:{'|'.join(commands)}){_ARGUMENTS}(?![/\\]){_WORD}(?= *(?:[|;&`>#\r\n]|\Z)| /)"
    return _Rule("password", tuple(map(str.lower, commands)), pattern, _is_typed_and_no_word)


def _vendor(kind: str, prefixes: str, rest: str) -> _Rule:
    starts = prefixes.split()
    choice = "|".join(start.replace(".", r"\.") for start in starts)
    return _Rule(kind, tuple(prefixes.lower().split()), rf"{_START}(?:{choice}){rest}[\w-]*", _is_issued)


# The particular before the general, so that a secret is called by its best name.
_RULES = (
    _Rule("private-key", ("private key",), _PRIVATE_KEY, lambda match, key: True),
    _vendor("1password-token", "ops_eyJ", r"[\w+/=-]{40,}"),
    _vendor("age-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50}"),
    _vendor("alibaba-key", "LTAI", r"[A-Za-z0-9]{16}"),
    _vendor("anthropic-key", "sk-ant-", r"[\w-]{20}"),
    _vendor("atlassian-token", "ATATT3", r"[\w=-]{40,}"),
    _vendor("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _vendor("databricks-token", "dapi", r"[0-9a-f]{32}"),
    _vendor("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", r"[0-9a-f]{40}"),
    _vendor("docker-token", "dckr_pat_ dckr_oat_", r"[\w-]{20}"),
    _vendor("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40}"),
    _vendor("figma-token", "figd_", r"[\w-]{30}"),
    _vendor("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20}"),
    _vendor("gitlab-token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}(?:\.\w+)*"),
    _vendor("google-key", "AIza AQ.Ab", r"[\w-]{30}"),
    _vendor("google-token", "ya29. GOCSPX- 1//0 4/0A 4%2F0A", r"[\w-][\w.-]{18,}[\w-]"),
    _vendor("grafana-token", "glsa_ glc_", r"[\w+/=]{32,}"),
    _vendor("groq-key", "gsk_", r"[A-Za-z0-9]{40}"),
    _vendor("huggingface-token", "hf_", r"[A-Za-z0-9]{30}"),
    _vendor("langsmith-key", "lsv2_pt_ lsv2_sk_", r"\w{32}"),
    _vendor("linear-key", "lin_api_", r"[A-Za-z0-9]{32}"),
    _vendor("netlify-token", "nfp_", r"[A-Za-z0-9]{32}"),
    _vendor("newrelic-key", "NRAK-", r"[A-Z0-9]{27}"),
    _vendor("notion-token", "ntn_ secret_", r"[A-Za-z0-9]{40}"),
    _vendor("npm-token", "npm_", r"[A-Za-z0-9]{32}"),
    _vendor("openrouter-key", "sk-or-", r"[\w-]{20}"),
    _vendor("openai-key", "sk-", r"[\w-]{20}"),
    _vendor("perplexity-key", "pplx-", r"[A-Za-z0-9]{40}"),
    _vendor("planetscale-token", "pscale_tkn_ pscale_pw_", r"[\w-]{30}"),
    _vendor("postman-key", "PMAK-", r"[0-9a-f]{24}-"),
    _vendor("pulumi-token", "pul-", r"[0-9a-f]{40}"),
    _vendor("pypi-token", "pypi-Ag", r"[\w-]{40}"),
    _vendor("replicate-token", "r8_", r"[A-Za-z0-9]{32}"),
    _vendor("rubygems-key", "rubygems_", r"[0-9a-f]{48}"),
    _vendor("sendgrid-key", "SG.", r"[\w-]{16,32}\.[\w-]{30}"),
    _vendor("sentry-token", "sntrys_ sntryu_", r"[\w+/=]{40,}"),
    _vendor("shopify-token", "shpat_ shpca_ shppa_ shpss_", r"[0-9a-fA-F]{32}"),
    _vendor("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"[\w-]{16}"),
    _vendor("square-token", "sq0atp- sq0csp-", r"[\w-]{22}"),
    _vendor("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16}"),
    _vendor("supabase-key", "sbp_ sb_secret_", r"[\w-]{30}"),
    _vendor("tailscale-key", "tskey-", r"[\w-]{20}"),
    _vendor("vault-token", "hvs. hvb.", r"[\w-]{24}"),
    _vendor("xai-key", "xai-", r"[A-Za-z0-9]{40}"),
    _vendor("jwt", "eyJ", r"(?<![-_]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)+"),
    _Rule("mailchimp-key", ("-us",), rf"{_START}[0-9a-f]{{32}}-us\d\d?\b", lambda match, key: True),
    _Rule("telegram-token", (":aa",), r"(?<!\d)\d{6,12}:AA[\w-]{30,}", _is_issued),
    _Rule("twilio-key", ("sk",), rf"{_START}SK[0-9a-f]{{32}}\b", _is_issued),
    _Rule("webhook", ("hooks.slack.com/", "/api/webhooks/"), _WEBHOOK, _is_issued),
    _Rule("url-password", ("://",), _URL_PASSWORD, _is_literal),
    _Rule("url-signature", ("sig=", "signature="), _URL_SIGNATURE, _is_literal),
    _Rule("authorization", ("bearer", "authorization"), _AUTHORIZATION, _is_credential),
    _Rule("cookie", ("cookie", " -b "), _COOKIE, _is_cookie),
    _Rule("password", ("-u", "--auth", "curl "), _USER_AND_PASSWORD, _is_credential),
    _Rule("password", ("curl ", "lftp ", "smbclient "), _WEB_LOGIN, _is_typed),
    _Rule("password", ("sqlplus", "pdp ", "@tcp("), _DATABASE_LOGIN, _is_typed),
    _Rule("password", ("echo ", "printf "), _PIPED, _is_typed),
    _Rule("password", ("<<<",), _HERE_STRING, _is_typed),
    _option(r"7z[arz]?|(?:un)?rar|mysql\w*|mariadb[\w-]*", "-p", "-hp"),
    _option(r"(?:un)?zip|sqlcmd|bcp|ssh-keygen|mosquitto_[ps]ub|ipmitool", "-P ", "-P"),
    _option(r"mongo\w*|cqlsh|cypher-shell|twine|psexec|useradd|usermod|\w+-keychain", "-p ", "-p=", "-p"),
    _option(r"https?|xh|redis-cli", "-a ", "--auth ", "AUTH "),
    _Rule("password", ("auth ",), _REDIS_LOGIN, _is_typed_and_no_word),
    _option("redis-cli|plink|pscp", "--pass ", "-pw "),
    _option(r"ldap\w+|add-\w+-password", "-w "),
    _option(r"ab|snmp\w+", "-A "),
    _option(r"snmp\w+", "-c ", "-X "),
    _option("openssl", "-k ", "-K "),
    _option("ssh-keygen", "-N "),
    _Rule("password", ("-securestring",), _SECURE_STRING, _is_typed_and_no_word),
    _option("secret set", "-b ", "--body "),
    _option(r"w?x?freerdp|schtasks", "/p:", "/rp "),
    _last_argument("htpasswd", "mosquitto_passwd", "openssl passwd", "wpa_passphrase", "net use", "net user"),
    _last_argument("rabbitmqctl add_user", "rabbitmqctl change_password"),
    _last_argument("add-authtoken", "cf auth", "vault login", "mc alias set"),
    _Rule("password", _SHORT_OPTION_HINTS, _SHORT_OPTION, _is_short_option),
    _Rule("secret", _NAME_HINTS, _NAME + _SIGN + _VALUE, _is_assigned),
    _Rule("secret", _NAME_HINTS, rf"{_NAME}(?:[ \t]|\\\r?\n){{1,40}}+(?!-){_VALUE}", _is_argument),
    _Rule("secret", ("</",), _NAME + _ELEMENT, _is_assigned),
)
_HINTS = {hint for rule in _RULES for hint in rule.hints}
