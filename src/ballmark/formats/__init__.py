"""Every file that ballmark reads or writes."""
