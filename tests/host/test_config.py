import pytest

from protoagent.basics.errors import ConfigError
from protoagent.config.cascade import load_config
from protoagent.instance.paths import instance_root

CLEAN = "identity:\n  name: équipe\nauth:\n  token: s3cret-value\nplugins:\n  enabled: [delegates]\n"


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOAGENT_BOX_ROOT", str(tmp_path))
    (tmp_path / "default").mkdir()
    return tmp_path


@pytest.fixture
def load(box):
    def loaded(text, **options):
        (box / "default/config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(box / "default", **options)

    return loaded


@pytest.fixture
def refusal(load):
    def refused(text):
        with pytest.raises(ConfigError) as raised:
            load(text).check_sections([])
        return raised.value.detail

    return refused


def test_with_no_files_the_defaults_apply(box):
    settings = load_config(instance_root()).settings
    assert (settings.network.bind, settings.network.port, settings.plugins.enabled) == ("127.0.0.1", 7870, [])


def test_later_layers_win_key_by_key(box, load, monkeypatch):
    (box / "host-config.yaml").write_text("model: {api_base: http://box, name: box}\nidentity: {name: box}\n")
    monkeypatch.setenv("A2A_AUTH_TOKEN", "from-environment")
    text = "model: {name: mine}\nidentity:\nauth: {token: from-the-file}\nnetwork: {port: 1, bind: localhost}\n"
    settings = load(text, flags={"network": {"port": 2, "bind": None}}).settings

    assert (settings.model.api_base, settings.model.name, settings.identity.name) == ("http://box", "mine", "box")
    assert (settings.auth.token, settings.network.port, settings.network.bind) == ("from-environment", 2, "localhost")


def test_a_given_file_stands_in_for_the_instances_and_must_exist(box, load):
    with pytest.raises(ConfigError, match=r"other\.yaml does not exist"):
        load(CLEAN, file=box / "other.yaml")
    (box / "other.yaml").write_text("model: {name: other}")
    settings = load(CLEAN, file=box / "other.yaml").settings
    assert (settings.model.name, settings.identity.name) == ("other", "protoagent")


def test_instances_are_scoped_under_the_box_unless_home_is_set(box, monkeypatch):
    assert instance_root() == box / "default"
    monkeypatch.setenv("PROTOAGENT_INSTANCE", "team-a")
    assert instance_root() == box / "team-a"
    monkeypatch.setenv("PROTOAGENT_INSTANCE", "../elsewhere")
    with pytest.raises(ConfigError, match="plain name"):
        instance_root()
    monkeypatch.setenv("PROTOAGENT_HOME", str(box / "home"))
    assert instance_root() == box / "home"


def test_a_relative_path_starts_at_the_file_that_sets_it(box, load):
    (box / "host-config.yaml").write_text("board: {repo: a}")
    config = load("board: {db_path: b}")
    assert config.path(("board", "repo"), "a") == box / "a"
    assert config.path(("board", "db_path"), "b") == box / "default/b"
    with pytest.raises(ConfigError, match=r"board\.repo starts with"):
        config.path(("board", "repo"), "~no-such-user/a")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("identity: {nmae: x}", "identity.nmae is not a known key (did you mean name?)"),
        ("Identity: {name: x}", "Identity is not a known key (did you mean identity?)"),
        ("network: {port: 70000}", "network.port should be less than or equal to 65535"),
        ("log: {level: loud}", "log.level should be 'debug'"),
        ("identity: {name: no}", "identity.name should be text; put it in quotes"),
        ("auth: yes", "auth should be a mapping"),
        ("- a", "should be a mapping"),
        ("model: {}\n\nmodel: {}", "line 3: model appears twice"),
        ("model:\n\tname: x", "line 2"),
        ("model: {name: é}".encode("latin-1"), "save it as UTF-8"),
        ("model: !!bool maybe", "line 1"),
        ("model: {nmae: }", "model.nmae is not a known key"),
        ("model: !!python/name:os.getcwd", "line 1"),
    ],
)
def test_a_mistake_names_its_file_and_place(box, refusal, text, said):
    detail = refusal(text)
    assert detail.startswith(str(box / "default/config.yaml")) and said in detail


def test_a_mistake_in_a_lower_layer_names_that_layer(box, refusal, monkeypatch):
    (box / "host-config.yaml").write_text("network: {port: many}")
    assert refusal("network: {bind: localhost}").startswith(f"{box}/host-config.yaml: network.port ")
    monkeypatch.setenv("A2A_AUTH_TOKEN", "clé")
    assert refusal("network: {port: 1}").startswith("A2A_AUTH_TOKEN: auth.token ")


@pytest.mark.parametrize(
    "text",
    [
        "auth: {token: [hunter22]}",
        "auth: {token: hunter22é}",
        "auth: {tokn: hunter22}",
        "auth: {token:hunter22}",
        "auth: {token=hunter22}",
        "auth: {token hunter22}",
        "token:hunter22: x",
        "auth: hunter22",
        "auth:\n  token: *hunter22",
        "auth:\n  token: !hunter22",
        "auth:\n  token: !a'hunter22",
        'auth:\n  token: "hunter22',
    ],
)
def test_a_mistake_never_echoes_the_token(refusal, text):
    assert "hunter22" not in refusal(text)


@pytest.mark.parametrize("typed", ["012345", "0x1F", "1_000", "1.10", "12:30", "2024-01-31", "123456", "=", "9" * 4000])
def test_text_that_looks_like_a_number_or_date_stays_as_typed(load, typed):
    assert load(f"auth:\n  token: {typed}").settings.auth.token == typed


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("[delegates]", "delegates") + "log: {level: INFO}",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, saved):
    assert load(saved).settings.model_dump() == load(CLEAN).settings.model_dump()


def test_anchors_and_merge_keys_work(load):
    assert load("identity: &a {name: x}\nmodel: {<<: *a, api_base: http://y}").settings.model.name == "x"


def doubling(line):
    return "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {line.replace('N', str(n))}\n" for n in range(40))


def test_merge_keys_that_double_do_not_grow(load):
    assert load(doubling("{<<: [*aN, *aN]}")).section("a40", dict, {}) == {"k": "v"}


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (2**20 + 1), "1 MiB"),
        ("a: " + "[" * 64 + "]" * 64, "limit of 64"),
        ("a: " + "[" * 5000 + "]" * 5000, "limit of 64"),
        ("a: &a [*a]", "limit of 64"),
        (doubling("[*aN, *aN]"), "200,000"),
    ],
    ids=["size", "depth", "great depth", "cycle", "aliases"],
)
def test_yaml_past_a_limit_is_refused(refusal, text, limit):
    assert limit in refusal(text)
