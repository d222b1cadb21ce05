"""Schemathesis against the API and the pages. FUZZ_EXAMPLES=300 looks harder."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error

from tests.http.walk import DOCUMENT, id_kind

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "5"))

config = schemathesis.Config.from_dict({"phases": {"coverage": {"enabled": EXAMPLES > 5}}})
schema = schemathesis.openapi.from_dict(DOCUMENT, config=config)


def with_real_ids(value, ids, name=""):
    """Random ids would get no further than a 404."""
    if isinstance(value, dict):
        return {field: with_real_ids(inner, ids, str(field)) for field, inner in value.items()}
    if isinstance(value, list):
        return [with_real_ids(inner, ids, name) for inner in value]
    return ids.get(id_kind(name), value) if isinstance(value, str) else value


@schema.parametrize()
@settings(
    max_examples=EXAMPLES,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_no_request_gets_a_server_error(world, case):
    case.path_parameters = with_real_ids(case.path_parameters, world.ids)
    case.query, case.body = (with_real_ids(part, world.ids) for part in (case.query, case.body))
    headers = {"Authorization": f"Bearer {world.tokens['admin']}"}
    try:
        answer = case.call(base_url="http://localhost", headers=headers, app=world.app)
    finally:
        world.undo()
    case.validate_response(answer, checks=[not_a_server_error])
