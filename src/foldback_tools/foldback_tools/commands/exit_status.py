"""How an error code becomes a command's exit status."""

from foldback_core.errors import ErrorCode

BAD_INPUT_CODES = frozenset(
    {ErrorCode.BAD_INPUT, ErrorCode.UNKNOWN_GARMENT, ErrorCode.BAD_MODEL, ErrorCode.EMPTY_CLOUD}
)


def exit_status(code: ErrorCode) -> int:
    """0 done, 1 the job failed or was refused, 2 bad input."""
    return 2 if code in BAD_INPUT_CODES else int(code != ErrorCode.NONE)
