"""Thrift's compact protocol, as far as a Parquet footer uses it. See doc/specs/thrift-compact-protocol.md of Thrift."""

from io import BytesIO
from typing import Any, TypeAlias

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12
_FIXED_BYTES = {TRUE: 1, FALSE: 1, BYTE: 1, DOUBLE: 8}
_LONG_LIST = 15

# Each field's type and value, by its number. A list is the type of its items, and the items.
Struct: TypeAlias = dict[int, tuple[int, Any]]


def read_struct(stream: BytesIO) -> Struct:
    fields: Struct = {}
    number = 0
    while head := stream.read(1)[0]:
        number, kind = number + (head >> 4) if head >> 4 else _read(stream, I16), head & 15
        fields[number] = kind, None if kind in (TRUE, FALSE) else _read(stream, kind)
    return fields


def _read(stream: BytesIO, kind: int) -> Any:
    if kind in (I16, I32, I64):
        zigzag = _read_varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == STRUCT:
        return read_struct(stream)
    if kind == LIST:
        length, item_kind = divmod(stream.read(1)[0], 16)
        length = _read_varint(stream) if length == _LONG_LIST else length
        return item_kind, [_read(stream, item_kind) for _ in range(length)]
    return stream.read(_read_varint(stream) if kind == BINARY else _FIXED_BYTES[kind])


def _read_varint(stream: BytesIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 128:
        value |= (byte & 127) << shift
        shift += 7
    return value | byte << shift


def encoded(kind: int, value: Any) -> bytes:
    """A struct may be given as bytes that are encoded already."""
    if kind in (I16, I32, I64):
        return _varint((value << 1) ^ (value >> 63))
    if kind == BINARY:
        return _varint(len(value)) + value
    if kind == LIST:
        item_kind, items = value
        head = bytes([min(len(items), _LONG_LIST) << 4 | item_kind])
        length = _varint(len(items)) if len(items) >= _LONG_LIST else b""
        return b"".join([head, length, *(encoded(item_kind, item) for item in items)])
    return _encoded_struct(value) if isinstance(value, dict) else value


def _encoded_struct(fields: Struct) -> bytes:
    parts, last = [], 0
    for number, (kind, value) in sorted(fields.items()):
        step, last = number - last, number
        parts.append(bytes([step << 4 | kind]) if step < 16 else bytes([kind]) + encoded(I16, number))
        if value is not None:
            parts.append(encoded(kind, value))
    return b"".join([*parts, b"\0"])


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 127:
        digits.append(value & 127 | 128)
        value >>= 7
    return bytes([*digits, value])
