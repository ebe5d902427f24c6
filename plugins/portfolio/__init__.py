"""The PM: one agent across many team boards."""
