"""The one error that reaches users without a traceback."""


class UserError(Exception):
    """A fault that the user can mend. The message gives the file, the place and what to do."""
