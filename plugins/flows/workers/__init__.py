"""Sharing children with workers on other machines, over Postgres."""
