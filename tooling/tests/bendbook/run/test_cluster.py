"""`bendbook record --cluster`, with a real Dask scheduler and workers on 127.0.0.1."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from book_kit import POW2, alive, c_printing, c_program, finish, noting_pid, pids_in, wait_for
from distributed import Client
from serving import free_port


@pytest.fixture
def cluster(tmp_path):
    """Starts a worker for each host name, in a folder with no checkout. Gives the address and the workers."""
    address, processes = f"tcp://127.0.0.1:{free_port()}", []
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def dask(*args, **env):
        command = [sys.executable, "-m", "dask", *args, *local]
        env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)} | env
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL))
        return processes[-1]

    def start(*hosts):
        dask("scheduler", "--port", address.rpartition(":")[2])
        workers = []
        for host in hosts:
            (tmp_path / host).mkdir(exist_ok=True)
            own = {"BENDBOOK_HOST": host, "BENDBOOK_LOCK_DIR": str(tmp_path / host)}
            workers.append(dask("worker", address, "--nthreads", "1", "--no-nanny", WHO=host, **own))
        with Client(address, timeout=90) as client:
            client.wait_for_workers(len(hosts), timeout=90)
        return address, workers

    yield start
    for process in processes:
        process.kill()
        process.wait()


def kept(book, name):
    rows = json.loads(book.read(f"book/measurements/{name}.json"))["results"]
    return {(row["example"], row["lane"]): row for row in rows}


def test_each_host_times_everything_and_the_checks_are_shared(book, cluster):
    book.write("code/pow2.bend", POW2)
    for n in range(4):
        book.write(f"code/{n}.c", c_printing(n))
    book.chapter('{{ timings("pow2.bend") }}' + "".join(f'\n\n{{{{ quote("{n}.c") }}}}' for n in range(4)))
    book.run("accept").ok()
    address, _ = cluster("ant", "bee")
    book.spawn("bendbook", "record", "--cluster", address).ok()
    ant, bee = kept(book, "ant"), kept(book, "bee")
    local = {key: row["checksum"] for key, row in book.results().items()}
    assert {key: row["checksum"] for key, row in (ant | bee).items()} == local
    assert set(ant) & set(bee) == {("pow2.bend", "cpu:1"), ("pow2.bend", "cpu")}
    assert len(ant) > 2 and len(bee) > 2
    assert all(rows["pow2.bend", "cpu"]["status"] == "measured" for rows in (ant, bee))
    book.chapter('{{ timings("pow2.bend", machine="bee") }}')
    assert "Recorded as “bee”" in book.published().words


@pytest.fixture
def stalling(book, tmp_path):
    """`second` stalls on its first run on the host `bee`, and notes its process there."""
    pids = tmp_path / "pids"
    stall = f'if (!strcmp(getenv("WHO"), "bee") && access("{pids}", F_OK)) {{ {noting_pid(pids)} pause(); }}'
    book.write("code/first.c", c_printing(1))
    book.write("code/second.c", c_program(f'{stall} puts("2");'))
    book.chapter('{{ time("first.c") }}\n\n{{ time("second.c") }}')
    book.configure(env=["WHO"])
    return pids


def kill_the_worker_of(pids, workers):
    wait_for(lambda: pids_in(pids))
    ancestors = {parent.pid for parent in psutil.Process(pids_in(pids)[0]).parents()}
    next(worker for worker in workers if worker.pid in ancestors).kill()
    wait_for(lambda: not alive(pids_in(pids)[0]))


def test_a_lost_host_costs_only_its_own_unfinished_jobs(book, cluster, stalling):
    address, workers = cluster("ant", "bee")
    recording = book.start("bendbook", "record", "--cluster", address)
    kill_the_worker_of(stalling, workers)
    ran = finish(recording).fails(
        "chapters/index.md:5: second.c on cpu was not measured: bee lost its workers"
    )
    assert "Lost worker" in ran.said and "first.c on cpu was not" not in ran.said
    assert set(kept(book, "ant")) == {("first.c", "cpu"), ("second.c", "cpu")}
    assert set(kept(book, "bee")) == {("first.c", "cpu")}


def test_another_worker_of_the_same_host_takes_over(book, cluster, stalling):
    address, workers = cluster("bee", "bee")
    recording = book.start("bendbook", "record", "run", "--cluster", address)
    kill_the_worker_of(stalling, workers)
    assert "and with it the run of second.c on cpu" in finish(recording).ok().said
    assert [row["checksum"] for row in kept(book, "run-bee").values()] == ["1", "2"]


def test_no_scheduler_is_a_message(book):
    book.spawn("bendbook", "record", "--cluster", f"tcp://127.0.0.1:{free_port()}").fails(
        "no Dask scheduler answers"
    )
