import pytest

CONFLICT = f"{'<' * 7} HEAD\na = 1\n{'=' * 7}\na = 2\n{'>' * 7} topic\n"


def test_an_undefined_name_fails_the_project_whatever_its_config_says(health, tmp_path):
    result = health(
        {
            "main.py": f"open({str(tmp_path / 'ran')!r}, 'w')\nprint(regoin)\nprint(regoin)\n",
            "ruff.toml": '[lint]\nignore = ["ALL"]\n',
            "pyproject.toml": '[tool.ruff]\nexclude = ["*.py"]\nbuiltins = ["regoin"]\n',
            "ruff.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n",
        }
    )
    first, *others = result["findings"]
    assert (result["verdict"], first["evidence"], first["severity"]) == ("fail", "app/main.py:2", "high")
    assert first["id"] == "health:correctness:app/main.py:F821-regoin"
    assert first["title"] == "Fix app/main.py: undefined name regoin"
    assert [it["rule"] for it in others] == ["no-tests"]
    assert not (tmp_path / "ran").exists()


def test_names_that_may_well_exist_are_no_faults(found):
    files = {
        "star.py": "from os.path import *\nprint(join)\n",
        "made.py": "globals()['x'] = 1\nprint(x)\n",
        "hint.py": "def f(a: 'Later') -> 'list[Other]':\n    return a\n",
        "words.py": "print(_('hello'))\n",
        "guarded.py": "try:\n    text = native\nexcept NameError:\n    text = str\n",
        "waived.py": "print(injected)  # noqa: F821\n",
    }
    assert found(files, "correctness") == []


def test_a_fault_in_a_test_or_in_a_file_that_a_tool_runs_does_not_fail_the_project(found):
    files = {"tests/test_a.py": "assert missing\n", "jupyter_config.py": "c.port = 1\n"}
    assert [severity for _, _, severity in found(files, "correctness")] == ["medium", "medium"]


def test_python_2_is_not_checked_and_neither_fails_nor_passes(health):
    result = health({"main.py": "print 'hello'\n", "test_main.py": "assert 1\n"})
    assert (result["verdict"], result["findings"]) == ("pass_with_findings", [])
    assert "app/main.py:1 does not parse as Python 3" in result["unchecked"][0]


def test_a_file_cut_at_the_size_limit_is_not_blamed_for_names_defined_after_the_cut(health):
    result = health({"main.py": "def f():\n    return late\n" + "x = 1\n" * 400 + "late = 1\n"}, max_file_kb=1)
    assert result["verdict"] == "pass_with_findings"
    assert "1 source file was read only to 1 KB." in result["unchecked"]


@pytest.mark.parametrize(
    ("name", "wrong", "right", "rule", "severity"),
    [
        ("a.py", "x = '%s %s' % (1,)\n", "x = '%s' % (1,)\n", "F507", "high"),
        ("a.py", "ValueError('no')\n", "raise ValueError('no')\n", "PLW0133", "medium"),
        ("a.go", CONFLICT, f"var s = `\n{CONFLICT}`\n", "merge-conflict", "high"),
        ("a.py", CONFLICT, f's = """\n{CONFLICT}"""\n', "merge-conflict", "high"),
        ("a.js", "if (a === NaN) b();\n", "// a === NaN\n", "nan-comparison", "medium"),
        ("a.ts", "if (typeof a === 'strnig') b();\n", "if (typeof a === 'string') b();\n", "typeof-typo", "medium"),
        (
            "a.js",
            "a.forEach(async (b) => { await b; });\n",
            "a.forEach(async (b) => c(b));\n",
            "async-foreach",
            "medium",
        ),
        ("A.java", 'boolean b = a == "x";\n', 'String b = "a == " + c;\n', "string-identity", "medium"),
        ("a.go", 'if a {\n\terrors.New("x")\n}\n', 'return nil,\n\terrors.New("x")\n', "dropped-error", "medium"),
        ("a.cs", "try { a(); } catch (E e) { }\n", "try { a(); } catch (E e) { /* gone */ }\n", "empty-catch", "low"),
    ],
)
def test_a_fault_is_found_and_its_look_alike_is_not(found, name, wrong, right, rule, severity):
    ((seen, pointer, level),) = found({f"wrong/{name}": wrong, f"right/{name}": right}, "correctness")
    assert (seen, pointer.partition("/")[0], level) == (rule, "wrong", severity)


def test_an_import_of_a_missing_file_is_found_unless_something_makes_the_file(found):
    wanted = ["./gone", "./Util", "./util.js", "./parts", "./dist/x", "./keys", "./data.json", "./account.json"]
    files = {
        "index.ts": "".join(f"import '{it}';\n" for it in wanted) + "// import './old';\n",
        "util.ts": "",
        "parts/index.tsx": "",
        "data.json": "{}",
        "README.md": "Create keys.js first.\n",
    }
    assert found(files, "correctness") == [("broken-import", f"index.ts:{line}", "medium") for line in (1, 2)]


def test_a_constant_assigned_in_a_condition_is_a_fault(found):
    meant = "while ((m = next())) {}\nif (a === 'x' && b >= 1) {}\n// if (a = 1)\n"
    files = {"index.js": f"if (error.code = 'EXDEV') {{}}\n{meant}"}
    assert found(files, "correctness") == [("assignment-in-condition", "index.js:1", "medium")]


def test_compiled_files_and_copied_libraries_are_not_judged(found):
    fault = "if (a === NaN) {}\n"
    files = {
        **dict.fromkeys(["tool.config.ts", "tool.config.js"], fault),
        "angular.js": f"/**\n * @license AngularJS v1.5.8\n */\n{fault}",
        "own.js": f"/**\n * @license MIT\n */\n{fault}",
    }
    assert [pointer for _, pointer, _ in found(files, "correctness")] == ["own.js:4", "tool.config.ts:1"]


def test_a_comparison_with_itself_or_one_that_is_thrown_away_is_a_fault(found):
    files = {
        "index.js": "seen.some((it) => it.id === it.id);\nif (a.b === a.b.c || x.a.b === a.b || n !== n) {}\n",
        "main.py": "total = 0\ntotal == 1\n",
    }
    assert found(files, "correctness") == [("B015", "main.py:2", "medium"), ("self-comparison", "index.js:1", "medium")]


def test_a_go_test_is_always_skipped_only_with_no_condition(found):
    def case(body):
        return f"package a\n\nfunc TestA(t *testing.T) {{\n{body}\n\tt.Fail()\n}}\n"

    files = {"a_test.go": case('\tt.Skip("flaky")'), "b_test.go": case("\tif slow {\n\t\tt.Skip()\n\t}")}
    assert found(files, "test_shape") == [("skipped-test", "a_test.go:4", "low")]


def test_an_attribute_of_a_template_is_no_return(found):
    assert (
        found({"pages/a.vue": "<template>\n  <x\n    return-object\n    dense\n  />\n</template>\n"}, "dead_code") == []
    )


def test_a_merge_conflict_is_found_in_settings_and_not_in_an_example_of_one(found):
    settings = ["compose.yml", "package-lock.json", "package.json", "requirements.txt"]
    files = dict.fromkeys([*settings, "docs/merging.md", "notes.txt", "a.patch", "tests/clash.json"], CONFLICT)
    assert sorted(found(files, "correctness")) == [("merge-conflict", f"{it}:1", "high") for it in settings]
