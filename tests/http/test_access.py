"""Walks every route, page and download as people who should not get at a project.

A new route is walked at once. If the smallest request that fits its schema is not one that it
accepts, `test_the_owner_can_use_it` fails until `SAMPLES` has a better one.
"""

import json
import re

import pytest
from fastapi.routing import iter_route_contexts

from tests.http.sites import client
from tests.http.walk import OTHER, ROUTES, with_other_ids
from tests.http.world import CLOSED, FOR_ADMINS, SECRET, sample

closed_routes = pytest.mark.parametrize("route", CLOSED, ids=str)


def test_the_walk_has_every_route(world):
    served = {route.path_format for route in iter_route_contexts(world.app.routes)}
    assert served - {route.path for route in ROUTES} == {"/api/openapi.json", "/static/{path}"}
    assert client(world.app).get("/api/openapi.json").headers["location"].startswith("/sign-in")


@closed_routes
def test_the_owner_can_use_it(world, route):
    world.assert_works(route)


@closed_routes
def test_a_stranger_gets_nothing(world, route):
    answer = world.ask("stranger", route)
    assert answer.status_code == 401 or answer.headers["location"].startswith("/sign-in")
    assert not answer.added | answer.removed


@closed_routes
def test_a_non_member_gets_nothing(world, route):
    answer = world.ask("outsider", route)
    if FOR_ADMINS.match(route.path):
        assert answer.status_code == 403
    elif "OWN_ID" in json.dumps(sample(route)):
        assert answer.status_code == 404
    assert SECRET not in answer.text
    world.assert_untouched(answer)


@closed_routes
def test_a_viewer_changes_nothing_and_sees_what_the_owner_does(world, route):
    answer = world.ask("viewer", route)
    world.assert_untouched(answer)
    if route.method == "GET" and not FOR_ADMINS.match(route.path):
        assert answer.status_code < 400, answer.text[-1000:]
    elif route.method != "GET":  # Nor by way of a project in which they may write.
        for request in with_other_ids(route.schema, sample(route)):
            world.assert_untouched(
                world.ask("viewer", route, request, world.outsiders_ids, world.ids.get)
            )


@closed_routes
def test_another_projects_id_is_as_good_as_none(world, route):
    """The outsider works in their own project, but puts in one id that they should not have."""
    unknown = "f" * 16
    for request in with_other_ids(route.schema, sample(route)):
        own, kind = world.outsiders_ids, re.search(rf"{OTHER}(\w+)", json.dumps(request))[1]
        foreign = world.ask("outsider", route, request, own, world.ids.get)
        missing = world.ask("outsider", route, request, own, lambda kind: unknown)
        assert foreign.status_code == missing.status_code < 500, request
        if route.method == "GET" or foreign.is_error:
            assert foreign.text.replace(world.ids[kind], unknown) == missing.text, request
        world.assert_untouched(foreign)
        assert not [row for row in foreign.added if world.ids[kind].encode() in row], request
