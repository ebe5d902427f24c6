import json
import random
import string

import pytest

from protoagent.sdk import find_credentials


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
