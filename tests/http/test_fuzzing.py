"""Schemathesis against the API and the pages. FUZZ_EXAMPLES=300 looks harder."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis.checks import not_a_server_error

from tests.http.walk import DOCUMENT, id_kind

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "5"))

OPERATIONS = [found.ok() for found in schemathesis.openapi.from_dict(DOCUMENT).get_all_operations()]


def with_real_ids(value, ids, name=""):
    """Random ids would get no further than a 404."""
    if isinstance(value, dict):
        return {field: with_real_ids(inner, ids, str(field)) for field, inner in value.items()}
    if isinstance(value, list):
        return [with_real_ids(inner, ids, name) for inner in value]
    return ids.get(id_kind(name), value) if isinstance(value, str) else value


# Schemathesis's own parametrize gives all its tests one id, and xdist then runs only one of them.
@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
@settings(
    max_examples=EXAMPLES,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(data=strategies.data())
def test_no_request_gets_a_server_error(world, operation, data):
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    case = data.draw(strategies.one_of(modes))
    case.path_parameters = with_real_ids(case.path_parameters, world.ids)
    case.query, case.body = (with_real_ids(part, world.ids) for part in (case.query, case.body))
    headers = {"Authorization": f"Bearer {world.tokens['admin']}"}
    try:
        answer = case.call(base_url="http://localhost", headers=headers, app=world.app)
    finally:
        world.undo()
    case.validate_response(answer, checks=[not_a_server_error])
