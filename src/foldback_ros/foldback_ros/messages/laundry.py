"""The `fold_all` action's messages, to and from core's values."""

from foldback_msgs.action import FoldAll
from foldback_msgs.msg import HandledGarment

from foldback_core.errors import ErrorCode
from foldback_core.events import Outcome
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_ros.messages.conversions import time_from_msg, time_to_msg


def handled_to_msg(handled: Handled) -> HandledGarment:
    outcome = handled.outcome
    return HandledGarment(
        number=handled.number,
        stacked=handled.stacked,
        garment=outcome.garment,
        error_code=int(outcome.code),
        error_msg=outcome.message,
        retries=outcome.retries,
        judged_neat=outcome.judged_neat,
        quality=float(outcome.quality),
        started=time_to_msg(handled.started),
        ended=time_to_msg(handled.ended),
    )


def handled_from_msg(message: HandledGarment) -> Handled:
    """The fold's stages and size do not travel."""
    outcome = Outcome(
        ErrorCode(message.error_code),
        message.error_msg,
        stages_completed=0,
        stages_planned=0,
        retries=message.retries,
        judged_neat=message.judged_neat,
        quality=message.quality,
        garment=message.garment,
    )
    times = time_from_msg(message.started), time_from_msg(message.ended)
    return Handled(message.number, message.stacked, outcome, *times)


def laundry_to_msg(outcome: LaundryOutcome) -> FoldAll.Result:
    return FoldAll.Result(
        error_code=int(outcome.code),
        error_name=outcome.code.name,
        error_msg=outcome.message,
        stacked=outcome.stacked,
        rejected=outcome.rejected,
        put_back=outcome.put_back,
        garments=list(map(handled_to_msg, outcome.garments)),
    )


def laundry_from_msg(result: FoldAll.Result) -> LaundryOutcome:
    garments = tuple(map(handled_from_msg, result.garments))
    return LaundryOutcome(ErrorCode(result.error_code), result.error_msg, garments, result.put_back)
