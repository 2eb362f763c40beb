import gc
import os
import signal
from collections import Counter

import pytest
from hypothesis import settings

from blindrepro.exec import machine
from tests.endpoint import Endpoint
from tests.toy import make_task

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, which the processes that tests interrupt would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(50_000)  # as the command line does: imports make many objects that all stay
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # likewise: idle threads spin


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that the tests have imported


def pytest_xdist_auto_num_workers():
    """Many tests wait for a time limit or a server, so each core gets two."""
    return min(2 * machine.cores(), 16)


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, however many tests it concerns."""
    reasons = Counter(
        str(report.longrepr[-1]).partition("\n")[0] for report in terminalreporter.stats.get("skipped", ())
    )
    for reason, tests in reasons.most_common():
        terminalreporter.line(f"{tests} skipped: {reason.removeprefix('Skipped: ')}"[:160])


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory, worker_id):
    """Tests never touch the user's cache or model settings. BLINDREPRO_TEST_CACHE keeps downloads between runs."""
    own = tmp_path_factory.getbasetemp()
    for_all_workers = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        cache = os.environ.get("BLINDREPRO_TEST_CACHE") or for_all_workers / "cache"
        patch.setenv("BLINDREPRO_CACHE", str(cache))
        for name in ("LLM_API_KEY", "LLM_BASE_URL", "LLM_MODEL", "OPENAI_API_KEY", "PIPELINE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def toy(tmp_path):
    return make_task(tmp_path / "toy")


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
