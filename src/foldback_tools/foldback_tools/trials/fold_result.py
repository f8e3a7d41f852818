"""What `fold` and `eval` report of one fold."""

from collections.abc import Mapping
from typing import Any

from foldback_core.errors import FoldBackError
from foldback_core.events import Outcome
from foldback_core.laundry.tally import LaundryOutcome
from foldback_tools.commands.exit_status import BAD_INPUT_CODES


def raise_bad_input(outcome: Outcome | LaundryOutcome) -> None:
    """A fold that bad input ended is no trial, and is not worth the seconds that scoring takes."""
    if outcome.code in BAD_INPUT_CODES:
        raise FoldBackError(outcome.code, outcome.message)


def fold_result(outcome: Outcome, score: Mapping[str, Any]) -> dict[str, Any]:
    """A fold is neat, or a success, only if the loop also ran to its end."""
    finished = outcome.ran_to_its_end
    return {
        **score,
        "neat": score["neat"] and finished,
        "success": score["success"] and finished,
        "judged_neat": outcome.judged_neat,
        "quality": outcome.quality,
        "garment": outcome.garment,
        "retries": outcome.retries,
        "error_code": outcome.code.name,
        "message": outcome.message,
    }
