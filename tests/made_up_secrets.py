"""Secrets of the right shapes, put together at run time so that no scanner finds one in this repository."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX, CAPS, URL_SAFE, BASE64 = "0123456789abcdef", ALNUM[26:], ALNUM + "-_", ALNUM + "+/"


def made_up(seed=0):
    """For each name, a line as it might be typed and the part of it that must not survive."""
    rng = random.Random(seed)

    def some(count, alphabet=ALNUM):
        return "".join(rng.choices(alphabet, k=count))

    tokens = {
        "1password": "ops_" + "eyJ" + some(200),
        "age": "AGE-SECRET-" + "KEY-1" + some(58, CAPS),
        "alibaba": "LTAI" + some(20),
        "anthropic": "sk-ant-" + "api03-" + some(95, URL_SAFE),
        "atlassian": "ATATT3" + some(180, URL_SAFE) + "=" + some(8, CAPS),
        "aws": "AKIA" + some(16, CAPS),
        "databricks": "dapi" + some(32, HEX),
        "digitalocean": "dop_v1_" + some(64, HEX),
        "docker": "dckr_pat_" + some(27, URL_SAFE),
        "doppler": "dp.st.dev." + some(43),
        "figma": "figd_" + some(40, URL_SAFE),
        "github": "ghp_" + some(36),
        "github fine-grained": "github_pat_" + some(22) + "_" + some(59),
        "gitlab": "glpat-" + some(20, URL_SAFE),
        "google key": "AIza" + some(35, URL_SAFE),
        "google access": "ya29." + some(120, URL_SAFE),
        "google client": "GOCSPX-" + some(28, URL_SAFE),
        "grafana": "glsa_" + some(32) + "_" + some(8, HEX),
        "groq": "gsk_" + some(52),
        "huggingface": "hf_" + some(34, string.ascii_letters),
        "jwt": "eyJ" + some(33, URL_SAFE) + ".eyJ" + some(70, URL_SAFE) + "." + some(43, URL_SAFE),
        "langsmith": "lsv2_pt_" + some(32, HEX) + "_" + some(10, HEX),
        "linear": "lin_api_" + some(40),
        "mailchimp": some(32, HEX) + "-us14",
        "netlify": "nfp_" + some(36),
        "newrelic": "NRAK-" + some(27, CAPS),
        "notion": "ntn_" + some(46),
        "npm": "npm_" + some(36),
        "openai": "sk-" + some(48),
        "openai project": "sk-proj-" + some(156, URL_SAFE),
        "openrouter": "sk-or-v1-" + some(64, HEX),
        "perplexity": "pplx-" + some(48),
        "planetscale": "pscale_pw_" + some(43, URL_SAFE),
        "postman": "PMAK-" + some(24, HEX) + "-" + some(34, HEX),
        "pulumi": "pul-" + some(40, HEX),
        "pypi": "pypi-Ag" + some(150, URL_SAFE),
        "replicate": "r8_" + some(37),
        "rubygems": "rubygems_" + some(48, HEX),
        "sendgrid": "SG." + some(22, URL_SAFE) + "." + some(43, URL_SAFE),
        "sentry": "sntryu_" + some(64, HEX),
        "shopify": "shpat_" + some(32, HEX),
        "slack": "xoxb-" + some(12, string.digits) + "-" + some(13, string.digits) + "-" + some(24),
        "square": "sq0atp-" + some(22, URL_SAFE),
        "stripe": "sk_live_" + some(24),
        "stripe webhook": "whsec_" + some(32),
        "supabase": "sbp_" + some(40, HEX),
        "tailscale": "tskey-auth-" + some(12) + "-" + some(32),
        "telegram": some(10, string.digits) + ":AA" + some(33, URL_SAFE),
        "twilio": "SK" + some(32, HEX),
        "vault": "hvs." + some(90, URL_SAFE),
        "xai": "xai-" + some(80),
    }
    begin, end = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
    word = some(12, string.ascii_lowercase)
    placed = {
        "private key": (f"{begin}\n{some(64, BASE64)}\n{{}}\n{end}", some(64, BASE64)),
        "private key in JSON": (f'{{"pem": "{begin}\\n{{}}\\n{end}\\n"}}', some(64, BASE64)),
        "private key cut short": (f"{begin}\nProc-Type: 4,ENCRYPTED\n\n{{}}", some(64, BASE64)),
        "slack webhook": ("https://hooks.slack.com/" + "services/T0123ABCD/B0123ABCD/{}", some(24)),
        "discord webhook": ("https://discord.com/api/" + "webhooks/123456789012345678/{}", some(68)),
        "database address": ("postgres://app:{}@db.example.com:5432/shop", word),
        "address with no user": ("redis://:{}@localhost", some(16)),
        "address with signs": ("mysql://root:{}@localhost/shop", some(5) + "@/#" + some(5)),
        "signed address": ("https://example.com/a?sv=1&sig={}&se=2", some(44)),
        "token in an address": ("https://example.com/a?access_token={}&page=2", some(30)),
        "bearer": ("curl -H 'Authorization: Bearer {}'", some(40, HEX)),
        "basic": ("Authorization: Basic {}", some(26) + "=="),
        "curl": ("curl -s -u admin:{} https://example.com", some(11) + "7"),
        "mysql": ("mysql -u root -p{} shop", some(11) + "7"),
        "flag": ("login --password {} --quiet", some(11) + "7"),
        "aws secret": ("aws_secret_access_key = {}", some(40, BASE64)),
        "azure": ("AccountName=shop;AccountKey={};EndpointSuffix=example.com", some(86, BASE64) + "=="),
        "environment": ("export DB_PASSWORD={}", word),
        "environment key": ("MAPS_KEY={}", some(32, HEX)),
        "yaml": ("db:\n  password: {}\n  port: 5432", word),
        "json": ('{"clientSecret": "{}"}', some(24)),
        "json in a string": ('"{\\"api_key\\": \\"{}\\"}"', some(24)),
        "python": ("os.environ['API_TOKEN'] = '{}'", some(24)),
        "passphrase": ('passphrase = "{}"', f"{word} and {word}"),
        "connection string": ("Server=db;Uid=sa;Pwd={};Database=shop", some(10) + "!"),
        "npmrc": ("//registry.example.com/:_authToken={}", some(8, HEX) + "-" + some(27, HEX)),
        "markdown": ("- **Password:** {} (staging)", some(9) + "#4"),
        "sentence": ("The staging password is {}.", some(9) + "4"),
    }
    lines = {name: (f"Use {token} for now.", token) for name, token in tokens.items()}
    return lines | {name: (line.replace("{}", value), value) for name, (line, value) in placed.items()}
