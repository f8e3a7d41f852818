"""`foldback laundry`."""

import pytest

from foldback_core.errors import ErrorCode
from foldback_core.events import Outcome
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_tools.trials.laundry import laundry_result
from support.command import run


def test_a_napkin_goes_from_the_pile_to_a_place_and_is_counted_there(capfd):
    flags = "--count 1 --garment napkin --start flat --faults off --depth sharp --seed 660300"
    done = run(capfd, "laundry", *flags.split(), "--set", "restarts=0", "--json")
    (napkin,) = done.json["results"]
    assert (done.status, done.json["simulated"], done.json["contacts"]) == (0, True, 0)
    assert napkin["place"] == ("stack" if napkin["error_code"] == "NONE" else "rejects")
    assert done.json["stacked_neat"] == (napkin["place"] == "stack" and napkin["neat"])
    assert 0 < napkin["seconds"] <= done.json["seconds"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--count 0", "1 to 10 garments"),
        ("--count 11", "1 to 10 garments"),
        ("--garment sock", "sock"),
    ],
)
def test_bad_flags_are_refused_by_name(capfd, flags, words):
    done = run(capfd, "laundry", *flags.split())
    assert done.status == 2
    assert words in done.err


def test_each_garment_gets_the_account_of_the_turn_that_last_held_it():
    untidy = Outcome(ErrorCode.UNTIDY, "askew", 2, 2, 0, garment="towel")
    outcome = LaundryOutcome.of(ErrorCode.CANCELED, "canceled", [Handled(1, False, untidy, 2, 50)])
    score = {"results": [{"last_held": time} for time in (40.0, 60.0, None)]}
    result = laundry_result(outcome, score)
    assert [each.get("error_code") for each in result["results"]] == ["UNTIDY", None, None]
    assert (result["results"][0]["seconds"], result["error_code"]) == (48, "CANCELED")
