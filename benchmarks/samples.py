"""Building the sample table from stored wells, against only reading their curves."""

import tempfile
from collections.abc import Iterator
from contextlib import closing

from app.engine.monitor import Monitor
from app.engine.recipe import Entry, Recipe, Slot
from app.engine.samples.slots import by_dataset
from app.engine.training import training_table
from app.logs.synthetic import make_field
from app.services.context import Context
from app.services.loading import load_datasets
from app.services.storing import add_dataset, add_zones, stage_dataset
from app.settings import Settings
from app.storage.tables.data import ProjectRow, WellRow
from benchmarks.measure import arguments, print_table, side_by_side, verdict

CURVES = ("DTC", "GR", "RHOB", "NPHI", "RDEP", "PEF", "CALI")
ROWS = 12_000


def stored_field(ctx: Context, wells: int) -> tuple[str, list[str]]:
    """The ids of a new project and of its wells' logs."""
    with ctx.writing() as db:
        project, ids = ProjectRow(name="Field"), []
        db.session.add(project)
        db.session.flush()
        for well in make_field(wells, ROWS, complete=True):
            row = WellRow(project_id=project.id, name=well.name)
            db.session.add(row)
            ids.append(add_dataset(db, row, stage_dataset(ctx.store.blobs, well.datasets[0])).id)
            add_zones(db, row, well.zones)
    return project.id, ids


def timings(ctx: Context, project_id: str, ids: list[str]) -> list[float]:
    recipe = Recipe(
        targets=[Slot(value=CURVES[0])],
        inputs=[Slot(value=name) for name in CURVES[1:]],
        train=[Entry(dataset_id=id) for id in ids],
        algorithm={"kind": "linear_regression"},
    )

    def read() -> object:
        datasets = [dataset for _, dataset in load_datasets(ctx, project_id, ids)]
        return [[c.values for c in (d.depth, *map(d.curve, CURVES))] for d in datasets]

    def build() -> object:
        wells = by_dataset(well for well, _ in load_datasets(ctx, project_id, ids))
        return training_table(recipe, wells, Monitor())

    return side_by_side(read, build, repeats=7)


def rows(wells: int) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=folder)
        with closing(settings.open_store()) as store:
            project_id, ids = stored_field(Context(store), wells)
            for count in (wells // 10, wells):
                read, built = timings(Context(store), project_id, ids[:count])
                yield [
                    count,
                    f"{count * ROWS:,}",
                    read,
                    built,
                    built / read,
                    verdict(built < 2 * read),
                ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wells", type=int, default=100)
    header = ["Wells", "Rows", "Reading (s)", "Sample table (s)", "Ratio", "Under 2"]
    print_table(header, rows(parser.parse_args().wells))


if __name__ == "__main__":
    main()
