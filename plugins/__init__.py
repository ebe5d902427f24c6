"""The bundled plugins. Installed ones join this package when they load."""
