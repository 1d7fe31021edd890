"""Errors that end in a message for the user, not in a traceback."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the mend."""


class MissingData(UserError):
    """A data set or weights file is absent. Tables that need it are `not_run`, and the others go on."""


class Leak(UserError):
    """A strict run would let test data reach training."""


class BadSample(UserError):
    """One sample cannot be used. It goes to `failures.csv`, and the run goes on."""
