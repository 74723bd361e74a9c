"""The model file: a zip of tagged JSON and arrays. docs/decisions.md gives its format."""
