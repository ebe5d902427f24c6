"""Why a team did not start, for a person who set it up by options or on screen and has not seen its config file."""

from pathlib import Path

_PLAIN_WORDS = {
    "project_board.repo cannot be built in: ": "",
    "project_board.repo ": "Its repo ",
    "project_board.coder ": "Its coder ",
    "project_board.local_gate_cmd ": "Its gate ",
    "project_board.setup_cmd ": "Its set-up ",
    "project_board.forge ": "Its forge ",
    "project_board.base_branch ": "Its base branch ",
    "sandbox.kind ": "Its sandbox ",
}


def in_plain_words(problem: str, workspace: Path, *, keep_file: bool = True) -> str:
    """A key that no option sets keeps its name. Without `keep_file`, for a file that will not stay, only that name."""
    file = f"{workspace / 'config.yaml'}: "
    for key, words in _PLAIN_WORDS.items():
        problem = problem.replace(file + key, words)
    return problem if keep_file else problem.replace(file, "")
