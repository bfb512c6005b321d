"""What all tables share."""

import datetime as dt

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

# SQLite numbers rows by itself only when the column is a plain INTEGER.
Key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Json = sa.JSON(none_as_null=True)


def utc_now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


class Moment(sa.TypeDecorator[dt.datetime]):
    """A time in UTC, which both databases return with its zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(
        self, value: dt.datetime | None, dialect: sa.Dialect
    ) -> dt.datetime | None:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(
        self, value: dt.datetime | None, dialect: sa.Dialect
    ) -> dt.datetime | None:
        return value and value.replace(tzinfo=dt.UTC)


def key_column() -> sa.Column[int]:
    """The row's number. `key` is ours and internal; `id` is the user's and public."""
    return sa.Column("key", Key, primary_key=True)


def created_column() -> sa.Column[dt.datetime]:
    return sa.Column("created_at", Moment, nullable=False, default=utc_now)
