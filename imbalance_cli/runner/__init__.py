"""Running an experiment: `plan` it, `schedule` what the `cache` lacks on a pool, record it."""
