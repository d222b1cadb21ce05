from types import SimpleNamespace

import pytest

from app.services import demo, experiments, wells
from app.services.paging import Paging
from app.services.wells import WellSearch


@pytest.fixture
def field(ctx):
    project_id = demo.add_demo(ctx).split("/")[2]
    found = wells.list_wells(ctx, project_id, WellSearch()).items
    saved = experiments.list_experiments(ctx, project_id, Paging()).items
    return SimpleNamespace(
        id=project_id,
        wells={well.name: well.id for well in found},
        logs={well.name: d.id for well in found for d in well.datasets if d.name == "Logs"},
        core={well.name: d.id for well in found for d in well.datasets if d.name == "Core"},
        sonic=next(experiment.id for experiment in saved if experiment.name == "Missing sonic"),
    )
