"""The speed benchmark. docs/speed.md gives its method and its figures."""
