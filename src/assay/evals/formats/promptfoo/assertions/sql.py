"""The assertions `is-sql` and `contains-sql`."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from assay.core.files.place import Place
from assay.evals.formats.promptfoo.assertions.checks import OnText
from assay.evals.formats.promptfoo.code.engine import regex_finds
from assay.evals.formats.promptfoo.config.format import Keys, unsupported
from assay.ledger.records import CheckResult

_DIALECTS = {"mariadb": "mysql", "postgresql": "postgres", "transactsql": "tsql"} | {
    name: name for name in ("mysql", "sqlite", "bigquery", "snowflake", "redshift", "hive", "trino")
}
_BLOCK = re.compile(r"(?ms)^ {0,3}(`{3,}|~{3,})([^\n]*)\n(.*?)^ {0,3}\1+[ \t]*$")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|(?:--|#).*""")
# Valid as an alias, but promptfoo takes it for a missing comma.
_TWO_NAMES = re.compile(r"(?i)\bselect\s+((all|distinct)\s+)*+[a-z_]\w*\s+[a-z_]\w*\s+from\b")
_STATEMENT = re.compile(
    r"(?i)[\s(]*(select|with|insert|replace|update|delete|create|alter|drop|truncate|show|use|set"
    r"|desc(ribe)?|explain|grant|call|begin|start|commit|rollback|rename|lock|unlock)\b"
)
_UNPARSED = re.compile(r"(?i)call \w+\(|replace into |(rename|lock|unlock) tables?\b")


class _Written(Keys, forbid_unknown_fields=True):
    database_type: str = "MySQL"
    allowed_tables: tuple[str, ...] = ()
    allowed_columns: tuple[str, ...] = ()


class Sql(OnText, frozen=True, tag="sql"):
    whole: bool
    dialect: str
    tables: tuple[str, ...]  # Regexes for ACTION::DATABASE::TABLE. With none, all are allowed.
    columns: tuple[str, ...]  # Likewise, for ACTION::TABLE::COLUMN.

    def expected(self) -> str:
        within = " on the allowed tables and columns" if self.tables or self.columns else ""
        return f"to {'be' if self.whole else 'contain'} SQL{within}"

    def judge(self, text: str) -> CheckResult:
        blocks = [b[3] for b in _BLOCK.finditer(text) if b[2].strip().lower() in ("", "sql")]
        flaws = [self._flaw(sql) for sql in ([text] if self.whole else blocks or [text])]
        return self.verdict(not all(flaws), flaws[-1] if all(flaws) else "")

    def _flaw(self, sql: str) -> str:
        import sqlglot

        logging.getLogger("sqlglot").setLevel(logging.ERROR)
        try:
            statements = [*filter(None, sqlglot.parse(sql, self.dialect))]
        except (sqlglot.errors.SqlglotError, RecursionError):
            statements = []
        bare = _QUOTED.sub(" ? ", sql)
        if (
            not (statements and all(map(self._is_statement, statements)))
            or re.search(r"(?i),\s*(from\b|\)|;|$)", bare)  # The parser forgives a last comma.
            or _TWO_NAMES.search(bare)
        ):
            return "it is not valid SQL"
        columns = [*self.columns, *(re.sub("::.*::", "::null::", name) for name in self.columns)]
        for is_table, name in (use for each in statements for use in _uses(each)):
            allowed = self.tables if is_table else columns
            if allowed and not any(regex_finds(f"^{each}$", name, "i") for each in allowed):
                return f"it uses {name}"
        return ""

    def _is_statement(self, parsed: Any) -> bool:
        """The parser also takes a mere expression, an empty list, and any words after a verb."""
        from sqlglot import exp

        start = _UNPARSED if isinstance(parsed, exp.Command) else _STATEMENT
        has_lists = all(select.expressions for select in parsed.find_all(exp.Select))
        return has_lists and bool(start.match(parsed.sql(self.dialect, comments=False)))


def _uses(statement: Any) -> Iterator[tuple[bool, str]]:
    """Each table and column, named as in promptfoo's lists, after whether it is a table."""
    from sqlglot import exp

    action, tables = statement.key, list(statement.find_all(exp.Table))
    names = {table.alias: table.name for table in tables if table.alias}
    for table in tables:
        yield (
            True,
            f"{'select' if table.parent_select else action}::{table.db or 'null'}::{table.name}",
        )
    for column in statement.find_all(exp.Column):
        is_set = column.arg_key == "this" and isinstance(column.parent.parent, exp.Update)
        owner = names.get(column.table, column.table) or "null"
        yield (
            False,
            f"{action if is_set else 'select'}::{owner}::{column.name.replace('*', '(.*)')}",
        )
    if any(isinstance(star.parent, exp.Select) for star in statement.find_all(exp.Star)):
        yield False, "select::null::(.*)"
    if action in ("insert", "delete") and tables:
        listed = [name.name for name in statement.this.expressions] or ["(.*)"]
        yield from (
            (False, f"{action}::{statement.this.find(exp.Table).name}::{n}") for n in listed
        )


def read_sql(value: Any, place: Place, *, whole: bool) -> Sql:
    written = place.read(value or {}, _Written)
    if not (dialect := _DIALECTS.get(written.database_type.lower())):
        raise unsupported(written.database_type, place, f"It knows {', '.join(_DIALECTS)}.")
    return Sql(whole, dialect, written.allowed_tables, written.allowed_columns)
