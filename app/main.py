"""Puts the web application together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.staticfiles import StaticFiles

from app.discovery import modules_of
from app.http.authentication import Authentication
from app.http.bodies import MOST_FILES, BodyLimits
from app.http.envelope import Envelope, answer_error
from app.http.metrics import Metrics
from app.http.openapi import Application
from app.http.origins import OriginCheck
from app.resources import STATIC
from app.services.context import Context
from app.settings import Settings
from app.web.rendering import error_page


def create_app(settings: Settings, ctx: Context) -> FastAPI:
    """`ctx` is the operator's. Each request gets a copy with its own user."""
    metrics = Metrics(ctx.store)
    app = Application(
        title="Wirelearn",
        summary="Machine learning on well logs.",
        version=version("wirelearn"),
        openapi_url="/api/openapi.json",
        openapi_tags=[{"name": name} for name in ("Projects", "Imports", "Experiments", "Runs")],
        docs_url=None,
        redoc_url=None,
        form_limits={"max_files": MOST_FILES},
        middleware=[
            Middleware(Envelope, metrics),
            Middleware(OriginCheck, settings),
            Middleware(Authentication, settings),
            Middleware(BodyLimits, settings),
        ],
        exception_handlers={HTTPException: answer_error, RequestValidationError: answer_error},
    )
    app.state.settings, app.state.ctx = settings, ctx
    app.state.metrics, app.state.error_page = metrics, error_page
    app.mount("/static", StaticFiles(directory=STATIC), "static")
    for package, prefix in (("app.web", ""), ("app.api", "/api/v1")):
        for module in modules_of(package):
            if hasattr(module, "router"):
                app.include_router(module.router, prefix=prefix, include_in_schema=bool(prefix))
    return app
