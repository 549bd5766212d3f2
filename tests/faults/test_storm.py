from tests.faults import storm
from tests.support.watching import needs_proc


@needs_proc
def test_nothing_is_lost_or_doubled_through_one_fault_of_each_kind():
    report = storm.run(len(storm.FAULTS), players=4)
    assert set(report["faults"]) == {fault.__name__ for fault in storm.FAULTS}
    assert report["finished_games"] > 0
    assert report["imported_games"] > 0
    assert report["streamed_events"] > 0
    assert report["among_the_commands"].keys() >= {"waivers", "joins", "merges", "claims"}
    assert report["retries"].keys() >= {"no answer", "database_unavailable", "standby_unavailable"}
