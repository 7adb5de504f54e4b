import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module", params=["threads", "client"])
def scheduler(request):
    """Runs the module's tests without a Client, and then with one."""
    if request.param == "threads":
        yield request.param
        return
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    # Without an address, the scheduler would still serve HTTP on every interface, on port 8787.
    settings["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **settings) as cluster,
        Client(cluster),
    ):
        assert cluster.scheduler.http_server.address == "127.0.0.1"
        yield request.param
