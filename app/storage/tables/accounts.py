"""People and their roles in projects."""

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.storage.tables.base import ProjectPart, Row, owned_by


class UserRow(Row):
    __tablename__ = "users"
    noun = "user"

    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    admin: Mapped[bool] = mapped_column(default=False)


class MemberRow(ProjectPart):
    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("project_id", "user_id"),)
    noun = "member"

    user_id: Mapped[str] = owned_by("users")
    role: Mapped[str]
