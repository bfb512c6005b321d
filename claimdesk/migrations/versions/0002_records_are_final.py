"""Have the database itself refuse to edit the history, decisions and publications.

Deleting stays possible, because `claimdesk restore --replace` empties every table.
"""

from alembic import op

revision = "0002"
down_revision = "0001"

TABLES = ("history", "decisions", "publications")
REFUSAL = "These records cannot be edited."


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        action = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    else:
        op.execute(
            "CREATE OR REPLACE FUNCTION refuse_edit() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'; END $$"
        )
        action = "EXECUTE FUNCTION refuse_edit()"
    for table in TABLES:
        op.execute(f"CREATE TRIGGER {table}_final BEFORE UPDATE ON {table} FOR EACH ROW {action}")
