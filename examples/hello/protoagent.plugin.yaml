id: hello
version: 1.0.0
description: Greets people, and counts the greetings.
commands:
  hello: {run: "cli:hello", help: Greet someone.}
