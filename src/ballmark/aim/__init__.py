"""From a target to a launch or to a machine's dials."""
