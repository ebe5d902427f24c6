"""Work that comes from a forge's issues."""
