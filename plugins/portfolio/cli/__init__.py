"""The portfolio's commands. Apart from `up`, each calls one tool and prints its result."""
