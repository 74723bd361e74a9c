"""What a careful user would write without imbx. Nothing here imports it."""
