"""A saved model: fitting it, storing it, and scoring new rows with it."""
