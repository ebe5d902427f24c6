import json
import random
import string

import pytest

from protoagent.sdk import find_credentials, mask_credentials


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (json.dumps({"kty": "EC", "d": made_up(43)}), "private key"),
        (json.dumps({"D": made_up(342), "Kty": "RSA"}), "private key"),
        (f"github_pat_{made_up(82)}", "GitHub token"),
        (f"sk-ant-api03-{made_up(95)}", "Anthropic key"),
        (f"login('hf_{made_up(34, string.ascii_letters)}')", "Hugging Face token"),
        (f"  - SHOP_API_KEY={made_up(44)}", "hard-coded credential"),
        (f'"clientSecret": "{made_up(32, "0123456789abcdef")}",', "hard-coded credential"),
        (f"spring.datasource.password = {made_up(24)}", "hard-coded credential"),
        (f"os.getenv('SECRET_KEY', '{made_up(50)}')", "hard-coded credential"),
        (f"process.env.TOKEN || '{made_up(40)}'", "hard-coded credential"),
        (f"setting('MAIL_API_KEY')\n    or 'key-{made_up(32, '0123456789abcdef')}'", "hard-coded credential"),
        (f"token = 'npm_{made_up(36)}'", "npm token"),
    ],
)
def test_a_credential_is_found_once_at_its_line(text, kind):
    assert find_credentials("settings", f"first\n{text}\n") == {kind: [2]}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"kty": "RSA", "n": made_up(342), "e": "AQAB"}),
        json.dumps({"d": made_up(43)}),
        "token = refreshedOAuth2AccessTokenForV2Client",
        "secret: projects/1234/secrets/database-password-v2",
        "API_KEY=${SHOP_API_KEY_FROM_VAULT_2024}",
        f"nextPageToken: {made_up(40)}",
        f"PUBLIC_API_KEY={made_up(40)}",
        f"api_key = 'EXAMPLE{made_up(30)}'",
        f"sha256 = '{made_up(64, '0123456789abcdef')}'",
    ],
)
def test_public_keys_names_and_placeholders_are_no_credentials(text):
    assert find_credentials("settings", text) == {}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", f'DB_PASSWORD = "{made_up(16)}"'),
        ("a.py", "connect(password='Summer2019!prod')"),
        ("compose.yml", f"    POSTGRES_PASSWORD: {made_up(16)}"),
        ("appsettings.json", '"Db": "Server=db.acme.io;User Id=sa;Password=Summer2019!prod;"'),
        ("Db.cs", 'var db = "Server=db.acme.io;Uid=sa;Pwd=Summer2019!prod";'),
        (".env", "DB_PASSWORD=KjMOPsOWLBdWMqkN"),
    ],
)
def test_a_password_need_not_be_long_or_random(path, text):
    assert list(find_credentials(path, f"first\n{text}\n").values()) == [[2]]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "password = decodedBase64Value"),
        ("a.py", 'password = "MyTestPassword123"'),
        ("a.yml", "password: /run/Keys/database1"),
        ("a.yml", "password: ${Database1_Login}"),
        ("a.properties", "password=ENC(G6N718UuyPE5bHyW)"),
        ("en.json", '"password": "Kennwort-eingeben"'),
        (".env", "DB_PASSWORD=LocalDatabaseOnly"),
    ],
)
def test_a_variable_a_path_or_a_label_is_no_password(path, text):
    assert find_credentials(path, text) == {}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("see a.md?x={} now", f"ghp_{made_up(36)}"),
        ("charge({})", f"sk_live_{made_up(99)}"),
        ("password = '{}'", "weak one"),
        ("  DB_PASSWORD: {}", "hunter2"),
        ("'Server=db;Pwd={};Port=1'", "hunter2"),
        ("postgres://shop:{}@db/shop", "hunter2"),
        ("keys = ['{}']", made_up(32)),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n", f"{made_up(30)}+/{made_up(32)}"),
    ],
)
def test_masking_takes_the_whole_value_and_nothing_else(text, value):
    assert mask_credentials(text.format(value)) == text.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "token = read_token(path)",
        "if token==other:",
        f"static/js/main.{made_up(20)}.js and img/{made_up(24)}.png",
        "Upgrade golang.org/x/net v0.0.0-20190308221718-c2843e01d9a2: GHSA-4v7x-pqxf-cx7m",
    ],
)
def test_masking_leaves_code_files_and_versions_alone(text):
    assert mask_credentials(text) == text
