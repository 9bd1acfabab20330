"""Where a tennis ball will land, where it did, and how to hit a target, from one ordinary camera."""
