import warnings
from threading import Event

from imbalance_cli.threads import limited_to, thread_map


def test_threads_leave_the_warning_filters_as_they_were():
    first_in, second_in, first_out = Event(), Event(), Event()

    def first():
        with warnings.catch_warnings():
            warnings.resetwarnings()  # as scikit-learn does for each tree of a forest
            first_in.set()
            assert second_in.wait(60)
        first_out.set()

    def second():
        assert first_in.wait(60)
        with warnings.catch_warnings():  # it saves the emptied filters, and puts them back last
            second_in.set()
            assert first_out.wait(60)

    warnings.filterwarnings("ignore", "the user's own")
    before = list(warnings.filters)
    with limited_to(2):
        thread_map(lambda step: step(), [first, second])
    assert warnings.filters == before
