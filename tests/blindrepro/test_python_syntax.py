import gc
import time
from concurrent.futures import ThreadPoolExecutor

from blindrepro.python_syntax import parse_python


def test_threads_parse_at_once_though_a_collection_interrupts_them():
    def statements(depth):
        return statements(depth - 1) if depth else len(parse_python("x = [[f(a + b)]]\n" * 300).body)

    threshold = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-4))
    gc.set_threshold(500, 1000, 1000)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(statements, range(8))) == [300] * 8
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.pop()
