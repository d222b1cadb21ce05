"""Alembic's entry point. `app.storage.database.migrate` supplies the connection."""

from alembic import context

from app.storage.tables.base import Row

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
