"""The one error that users see without a traceback."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the fix."""


def is_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted, as while it loads, may raise an error of its own for it."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
