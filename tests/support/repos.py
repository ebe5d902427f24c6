import subprocess

PERSON = ("-c", "user.name=Test", "-c", "user.email=test@example.org")


def git(repo, *args):
    """Run git as a person would. The identity is given per call: the daemon must work without one."""
    done = subprocess.run(["git", "-C", str(repo), *PERSON, *args], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout.strip()


def commit(repo, files, message="change"):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", "--", *files)
    git(repo, "commit", "-q", "-m", message)
    return git(repo, "rev-parse", "HEAD")


def make_repo(path, files=None, branch="main"):
    path.mkdir(parents=True, exist_ok=True)
    git(path, "init", "-q", "-b", branch)
    commit(path, files or {"README.md": "A test repository.\n"}, "first")
    return path
