"""Each costly piece of work, timed beside the plain way to do it."""
