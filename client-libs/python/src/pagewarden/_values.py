"""Conversions between Python's values and the API's."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from . import v1


@dataclass(frozen=True)
class Record:
    """One record of a scan. `json` is upstream's own text, and `data` is that text parsed.

    In a scan of many walks an `id` can repeat, and `data["_params"]` tells the walks apart.
    """

    id: str
    version: str
    json: str
    replaces_earlier: bool = False
    #: The service sent it before, so this or another reader may have had it already.
    repeated: bool = field(default=False, compare=False)

    @cached_property
    def data(self) -> Any:
        return json.loads(self.json)


def to_record(record: v1.ScanRecord, repeated: bool = False) -> Record:
    return Record(record.id, record.version, record.json, record.replaces_earlier, repeated)


@dataclass(frozen=True)
class Answer:
    """Every row of a statement or a difference, and what they rest on."""

    exhaustive: bool
    #: Safe to repeat to a person.
    claim: str
    columns: list[str]
    #: Each row as the service wrote it; `rows` has them parsed.
    json_rows: list[str] = field(repr=False)
    tables: list[v1.TableInfo] = field(repr=False)
    #: Why the statement may not mean what it seems to.
    warnings: list[str]
    #: Only for a difference.
    changes: v1.ChangeCounts = field(repr=False)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [json.loads(row) for row in self.json_rows]


def to_answer(first: v1.Answer, rows: list[str]) -> Answer:
    return Answer(
        exhaustive=first.exhaustive,
        claim=first.claim,
        columns=list(first.columns),
        json_rows=rows,
        tables=list(first.tables),
        warnings=list(first.warnings),
        changes=first.changes,
    )


def to_table(records: str | v1.Query) -> v1.Table:
    return v1.Table(scan_id=records) if isinstance(records, str) else v1.Table(query=records)


def to_text(value: object) -> str:
    """Spells a parameter or an operand as the service reads it: `true`, not `True`."""
    return value if isinstance(value, str) else json.dumps(value)


def to_params(params: Mapping[str, object] | None) -> dict[str, str]:
    return {name: to_text(value) for name, value in (params or {}).items() if value is not None}


def _texts(values: Iterable[object]) -> list[str]:
    """A bare string is one value, not its letters."""
    return [values] if isinstance(values, str) else [to_text(value) for value in values]


def to_query(
    source: str | v1.Query,
    params: Mapping[str, object] | None,
    across: Iterable[str] | None,
    with_: Iterable[str] | None,
    each: Mapping[str, Iterable[object]] | None,
) -> v1.Query:
    query = v1.Query()
    query.CopyFrom(v1.Query(source=source) if isinstance(source, str) else source)
    for name, value in (params or {}).items():
        if value is None:
            continue
        query.params[name] = to_text(value)
        if name in query.list_params:
            query.list_params.remove(name)
        if isinstance(value, list | tuple):
            query.list_params.append(name)
    for relation, sources in (("across", across), ("with", with_)):
        if sources is not None:
            getattr(query, relation)[:] = _texts(sources)
    for name, values in (each or {}).items():
        query.each[name].CopyFrom(v1.Values(values=_texts(values)))
    return query


def to_duration(span: float | timedelta | None) -> Duration | None:
    if span is None:
        return None
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    duration = Duration()
    duration.FromNanoseconds(round(seconds * 1e9))
    return duration


def to_timestamp(since: datetime | timedelta | None) -> Timestamp | None:
    """A timedelta means that long ago. A naive datetime is local time, as it is to Python."""
    if since is None:
        return None
    moment = datetime.now(UTC) - since if isinstance(since, timedelta) else since
    timestamp = Timestamp()
    timestamp.FromDatetime(moment.astimezone(UTC))
    return timestamp


def to_seconds(duration: Duration) -> float:
    return float(duration.ToNanoseconds() / 1e9)
