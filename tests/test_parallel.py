import threading

from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from omicslib.base.parallel import thread_map


def test_one_blas_thread_means_the_callers_thread():
    with threadpool_limits(1):
        assert set(thread_map(lambda _: threading.get_ident(), range(8))) == {threading.get_ident()}


def test_two_blas_threads_become_two_workers_with_one_each():
    both = threading.Barrier(2, timeout=30)

    def blas_threads(_):
        both.wait()
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2):
        assert thread_map(blas_threads, range(2)) == [{1}, {1}]


def test_the_thread_limit_holds_where_no_blas_is_seen(monkeypatch):
    monkeypatch.setattr(ThreadpoolController, "info", lambda _: [])
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(thread_map(lambda _: threading.get_ident(), range(8))) == {threading.get_ident()}
