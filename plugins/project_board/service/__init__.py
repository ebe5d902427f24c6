"""The ways in to a board: routes, tools and the A2A skill, each a shell over `BoardService`."""
