import hashlib
import uuid

import pytest

from ai_memory_cli import UsageError
from ai_memory_cli.core.values.page import MAX_PAGE_BYTES
from ai_memory_cli.notes.secrets import Redacted, redact

from .made_up_secrets import made_up
from .sources import json_lines

COMMIT = hashlib.sha1(b"a commit").hexdigest()
UUID = str(uuid.uuid5(uuid.NAMESPACE_DNS, "example.com"))


@pytest.mark.parametrize("name", made_up())
def test_a_secret_is_taken_out_whole_and_once(name):
    for seed in range(20):
        line, secret = made_up(seed)[name]
        text, kinds = redact(line)
        assert len(kinds) == 1, line
        assert text.count("[redacted") == 1
        rest = text.replace(kinds[0], "")
        assert not any(secret[start : start + 5] in rest for start in range(len(secret) - 4)), text
        assert redact(text) == Redacted(text, ())


@pytest.mark.parametrize("password", ["Xk4mQ9zr2LpW", "hunter2!x", "Summer2024"])
@pytest.mark.parametrize(
    "command",
    [
        "7z a -p{} backup.7z files",
        "7z.exe x backup.7z -p'{}'",
        "rar a -hp{} a.rar",
        "zip -r a.zip files -P {}",
        "mysqldump shop -p{} > shop.sql",
        'ldapsearch -x -D "cn=admin, dc=shop" -w {}',
        "openssl enc -aes-256-cbc -k {} -in a.txt",
        "ssh-keygen -t ed25519 \\\n  -N {} -f id",
        "security unlock-keychain -p {} login.keychain",
        "snmpwalk -v2c -c {} router",
        "redis-cli -h cache AUTH {}",
        "127.0.0.1:6379> AUTH ann {}\nOK",
        "AUTH {}",
        'gh secret set DB -b "{}"',
        "xfreerdp /u:ann /p:{} /v:host",
        "cmdkey /add:host /user:ann /pass:{}",
        "plink -pw {} ann@host",
        "curl -su ann:{} example.com",
        "lftp -u ann,{} example.com",
        "sqlplus -S scott/{}@shop",
        "root:{}@tcp(db:3306)/shop",
        "echo {} | docker login -u ann --password-stdin",
        "printf '%s' '{}' | helm registry login example.com",
        "echo -n {} | gh auth login --with-token",
        'echo "{}" | sudo -k -S apt update',
        "echo {} | gpg --batch --passphrase-fd 0 -d a.gpg",
        "docker login -u ann --password-stdin <<< {}",
        "htpasswd -b .htpasswd ann {} && ls",
        "rabbitmqctl add_user ann {}",
        "net user ann {} /add",
        r"net use \\host\share /user:ann {}",
        'ConvertTo-SecureString "{}" -AsPlainText -Force',
        "mount -t cifs //host/share /mnt -o user=ann,pass={}",
        "SSHPASS={} sshpass -e ssh host",
        'psk="{}"',
        "My password is “{}”.",
        "password = \N{LEFT SINGLE QUOTATION MARK}{}\N{RIGHT SINGLE QUOTATION MARK}",
        "password\N{FULLWIDTH COLON}{}",
        "mongodump -p{} --db shop",
        "mongorestore -p={} dump",
        "unzip -P{} a.zip",
        r"cd shop\nredis-cli -a {} ping",
    ],
)
def test_a_password_in_a_command_goes_and_the_command_stays(command, password):
    text, [kind] = redact(command.replace("{}", password))
    assert text == command.replace("{}", f"[redacted {kind}]") and redact(text) == Redacted(text)


@pytest.mark.parametrize(
    "command", ["curl -su ann:{} a.example", "smbclient //a/b -U ann%{}", "plink -pw {} a"]
)
def test_a_plain_word_goes_where_only_a_password_can_stand(command):
    assert redact(command.format("sesame")).text == command.format("[redacted password]")


def test_a_password_may_have_a_slash():
    assert redact("sshpass -p open/sesame ssh a").text == "sshpass -p [redacted password] ssh a"


@pytest.mark.parametrize(
    "command", ["http -a {} example.com", "ab -n 9 -A {} a", "echo '{}' | sudo chpasswd"]
)
def test_a_user_s_name_may_go_with_the_password(command):
    assert redact(command.format("ann:sesame")).text == command.format("[redacted password]")


def test_the_text_around_a_secret_stays_and_the_kinds_are_named():
    secrets = made_up()
    text = "\n".join(secrets[name][0] for name in ("github", "database address", "azure", "github"))
    assert redact(text) == Redacted(
        "Use [redacted github-token] for now.\n"
        "postgres://app:[redacted url-password]@db.example.com:5432/shop\n"
        "AccountName=shop;AccountKey=[redacted secret];EndpointSuffix=example.com\n"
        "Use [redacted github-token] for now.",
        ("github-token", "url-password", "secret"),
    )


@pytest.mark.parametrize("around", ["`{}`", '"a\\n{}"', "?a%3D{}", "\x1b[32m{}\x1b[0m", "鍵は{}です", "_{}"])
def test_a_key_is_found_whatever_stands_beside_it(around):
    key = made_up()["stripe"][1]
    assert redact(around.format(key)).text == around.format("[redacted stripe-key]")


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {COMMIT}, see {COMMIT[:7]} and sha256:{hashlib.sha256(b'').hexdigest()}",
        f"Refresh the token: {COMMIT[:10]}",
        f"id:: {UUID}\nkey: {UUID}\nsession={UUID}\nIDEMPOTENCY_KEY={UUID}\nCACHE_KEY={COMMIT}",
        "Read sk-learn-for-absolute-beginners-2024 and the task-management-for-small-teams page",
        "ASIAPACIFICREGIONOFFICES",
        "OPENAI_API_KEY=sk-" + "x" * 40,
        "export GITHUB_TOKEN=$GITHUB_TOKEN PASSWORD=${DB_PASSWORD} API_KEY=<your key>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'api_key = os.environ["API_KEY"]\ntoken = get_token()\npassword = self.password',
        "connect(user=user, password=password, token=access_token)",
        "password: str\nsecret: Optional[str] = None\nif password == other: pass",
        "token = _fresh_token(self.api)\nsecret = secrets.token_hex(32)\nthe token is required: add one",
        "The password is stored in the team's vault. The token is short-lived.",
        "Password: ask the office for it",
        "The secret: patience.",
        "sort -u a.txt,b.txt2",
        "AUTH failed.",
        "max_token: 4096\nPWD=/home/me/shop\nprivate_key: ~/.ssh/id_ed25519",
        "postgres://user:password@localhost, https://example.com:8080/@me, ssh://git@example.com:22/a",
        "Use Bearer authentication, with Authorization: Bearer $ACCESS_TOKEN_VALUE",
        "The file opens with -----BEGIN PRIVATE " + "KEY----- and is never committed.",
        "The password is base64-encoded. The token is SHA256-hashed, and the secret is 256-bit.",
        "Get Token: `GetCloudToken()`, and the password: `readPassword(prompt)`",
        'The token is URL-encoded, the password is AES-256-GCM-encrypted. password: `os.environ["PW"]`',
        'names = ["DB_PASSWORD", "S3_BUCKET"]; getpass("Password:"); serve --key certs/site2.key',
        "passwordValue = field\nAuthorization: required-for-admins\nAuthorization: AWS4-HMAC-SHA256",
        "mkdir -p build2/out && docker run -u root -p 8080:80 app && psql -U app -p 5432",
        f"git log -p {COMMIT[:10]}; git tag -a v1.2.3; cargo test -p Http2Client; find . -print0",
        "After the login run mkdir -p cache, then mysql -u root -p shop.",
        "Pass the --token flag, or --password-stdin, or --api-key $KEY, or --token YOUR_TOKEN.",
        "Set password to something long. The login form's password field takes a token bucket.",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
        "<password>${env.PASSWORD}</password> and Cookie: sid=<your session>",
        "7z a -p backup.7z; unzip a.zip && mkdir -p build; docker run --name mysql -p3306:3306 mysql",
        "I fixed add_user in src/users.py\ngrep -rn change_password tests/test_auth.py",
        "http server is down, rsync -a src/ dest/\nTo set up mongo run mkdir -p data/db",
        "net user count rose in 2024Q3",
        "250-AUTH LOGIN CRAM-MD5\nAUTH LOGIN\nAUTH failed for user2\nAUTH = Auth0",
        "http -a user:password example.com; rsync -a host:backup2 .; git commit -a -m 'Use http'",
        'echo $TOKEN | docker login --password-stdin; echo "a line" | sudo tee -a /etc/passwd',
        "npm run test:login -w frontend; npm run build:compass -w web; pytest tests/login -p no:warnings",
        'echo "Started" | tee login.txt; echo "a user" | grep -c login',
        "Run htpasswd to add another\nssh-keygen -N '' -f id; net use Z: /delete\n--- PASS: Test2 pass=1200",
        "",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == Redacted(text, ())


def test_a_text_that_no_page_could_hold_is_refused_and_stops_no_other_record(notes, tmp_path):
    text = "." * MAX_PAGE_BYTES
    assert redact(text) == Redacted(text)
    with pytest.raises(UsageError, match="limit of 16 MiB"):
        notes.vault.remember("Title", f"{text}.")
    source = json_lines(
        tmp_path / "a.jsonl", {"id": "a", "memory": f"{text}."}, {"id": "b", "memory": "Short"}
    )
    done = notes.vault.import_from("mem0", source)
    assert "limit of 16 MiB" in done.problems[0].message and len(notes.reasons()) == 1


def test_secrets_that_are_run_together_all_go():
    text = "AKIA" + "QZ" * 8 + made_up()["telegram"][1]
    assert redact(text).text == "[redacted aws-key][redacted telegram-token]"
