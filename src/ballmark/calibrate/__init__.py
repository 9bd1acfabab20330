"""From pictures to cameras."""
