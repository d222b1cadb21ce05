"""The two ways to run Wirelearn, behind one interface."""

from contextlib import closing

import psutil
import pytest
from sqlalchemy import select
from sqlalchemy.orm import undefer

from app.services.context import Context
from app.services.jobs import enqueue
from app.services.projects import create_project
from app.settings import Settings
from app.storage.tables.data import WellRow
from app.storage.tables.runs import RunRow
from tests.backends import S3, PostgreSQL, Redis, backend
from tests.jobs.kinds import PLUGINS, Square
from tests.servers import serve, until
from tests.team.compose import deployed
from workers.broker import Dispatcher

QUICK = {"plugins": PLUGINS, "heartbeat_seconds": 0.8, "warm_up": False, "cores": 4}


@pytest.fixture(scope="package")
def postgresql():
    with backend(PostgreSQL) as server:
        yield server


@pytest.fixture(scope="package")
def redis():
    with backend(Redis) as server:
        yield server


@pytest.fixture(scope="package")
def s3():
    with backend(S3) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.variables.items():
            patch.setenv(name, value)
        yield server


class Site:
    """A running Wirelearn with two workers, and a way in for the jobs that tests steer."""

    def __init__(self, web, host, settings):
        self.web, self.host, self.settings = web, host, settings
        self.ctx = Context(settings.open_store(), dispatch=Dispatcher(settings))

    def close(self):
        self.ctx.dispatch.close()
        self.ctx.store.close()

    def submit(self, job, ctx=None):
        """Submits a job in a project of its own."""
        project = create_project(self.ctx, "Faults")
        return enqueue(ctx or self.ctx, job, project_id=project.id, title=job.kind)

    def row(self, run_id):
        with self.ctx.store.reading() as session:
            return session.get(RunRow, run_id, options=[undefer("*")])

    def running_parts(self, run_id):
        query = select(RunRow).filter_by(parent_id=run_id, status="running")
        with self.ctx.store.reading() as session:
            return list(session.scalars(query))

    def worker_ids(self):
        return [worker["id"] for worker in self.web.http.get("/workers").json()]

    def log(self):
        return self.host.log.splitlines()

    def fit_of(self, run_id, attempt=1):
        """The process that executes a `Square`, once that attempt is under way."""
        until(lambda: (run := self.row(run_id)).attempt == attempt and run.message)
        return psutil.Process(int(self.row(run_id).message))

    def ended(self, run_id):
        until(lambda: self.row(run_id).finished)
        return self.row(run_id)

    def wells(self, run_id):
        """What the run's job has committed."""
        query = select(WellRow.name).filter_by(project_id=self.row(run_id).project_id)
        with self.ctx.store.reading() as session:
            return sorted(session.scalars(query))

    def wait_for_both_workers(self, gate):
        runs = [self.submit(Square(gate=str(gate))) for _ in range(2)]
        for run_id in runs:
            self.fit_of(run_id)
        gate.touch()
        for run_id in runs:
            self.ended(run_id)


@pytest.fixture(scope="package")
def laptop(tmp_path_factory):
    with (
        serve(tmp_path_factory.mktemp("laptop"), workers=2, **QUICK) as web,
        closing(Site(web, web, Settings(data_dir=web.data_dir))) as site,
    ):
        yield site


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, postgresql, redis, s3):
    folder = tmp_path_factory.mktemp("team")
    with deployed(folder, postgresql, redis, blob_url="s3://team/blobs", **QUICK) as running:
        yield running


@pytest.fixture(scope="package")
def team(deployment, postgresql, redis):
    url = deployment.web.variables["WIRELEARN_DATABASE_URL"].replace(
        "@", f":{postgresql.password}@"
    )
    settings = Settings(
        data_dir=deployment.web.data_dir,
        database_url=url,
        broker_url=redis.url,
        blob_url=deployment.web.settings["blob_url"],
    )
    with closing(Site(deployment.web, deployment.worker, settings)) as site:
        yield site


@pytest.fixture(params=["laptop", "team"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def gate(tmp_path):
    """A file that holds jobs up until it is made."""
    path = tmp_path / "gate"
    yield path
    path.touch()
