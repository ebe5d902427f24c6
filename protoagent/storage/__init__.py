"""Durable state: atomic files, versioned JSON documents and small SQLite databases."""
