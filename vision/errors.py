"""The one kind of error that is shown to users without a traceback."""


class UserError(Exception):
    """Its message names the cause and the next step."""
