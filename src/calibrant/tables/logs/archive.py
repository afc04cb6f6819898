"""The JSON members of a ZIP file, which may be packed with Zstandard."""

import io
import json
import struct
import zipfile
import zlib
from typing import Any

import zstandard

from calibrant.errors import InputError
from calibrant.tables import limits

SIGNATURE = b"PK\x03\x04"

_ZSTANDARD = 93  # which zipfile opens only from Python 3.14
_LOCAL_HEADER = struct.Struct("<26xHH")
_AGAIN = "Copy or write the log again."
_SMALLER = "Split the run into smaller logs."


class Archive:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = memoryview(content), name
        self._zstandard = zstandard.ZstdDecompressor()
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = archive.infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{name} {_where_it_ends(content)}. {_AGAIN}") from error
        unpacked = sum(member.file_size for member in members)
        limits.check_limit(name, unpacked, limits.MAX_ARCHIVE_BYTES, "bytes unpacked", _SMALLER)
        self.members = {member.filename: member for member in members}
        """By name. Of two with one name the later counts, as when a sample was run again."""

    def json(self, member: str) -> Any:
        info, place = self.members[member], f"{self._name}, member {member}"
        limits.check_limit(
            place, info.file_size, limits.MAX_MEMBER_BYTES, "bytes unpacked", _SMALLER
        )
        try:
            data = self._unpack(info)
            if len(data) != info.file_size or zlib.crc32(data) != info.CRC:
                raise ValueError("its size or checksum is wrong")
            return json.loads(data)
        except (ValueError, RecursionError, struct.error, zlib.error, zstandard.ZstdError) as error:
            raise InputError(f"{place} is damaged ({error}). {_AGAIN}") from error

    def _unpack(self, info: zipfile.ZipInfo) -> bytes:
        """Never more than a byte past the declared size, whatever the data would expand to."""
        lengths = _LOCAL_HEADER.unpack_from(self._content, info.header_offset)
        start = info.header_offset + _LOCAL_HEADER.size + sum(lengths)
        packed = self._content[start : start + info.compress_size]
        if info.compress_type == _ZSTANDARD:
            reader = self._zstandard.stream_reader(packed, read_across_frames=True)
            return reader.read(info.file_size + 1)
        if info.compress_type == zipfile.ZIP_DEFLATED:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, info.file_size + 1)
        if info.compress_type == zipfile.ZIP_STORED:
            return bytes(packed[: info.file_size + 1])
        raise ValueError(f"packing method {info.compress_type} is unknown")


def member_name(content: bytes, offset: int) -> str:
    """The name in the local header at an offset."""
    start = offset + _LOCAL_HEADER.size
    length = int.from_bytes(content[start - 4 : start - 2], "little")
    return content[start : start + length].decode(errors="replace")


def _where_it_ends(content: bytes) -> str:
    if not content.startswith(SIGNATURE):
        return "is not a ZIP archive, as an .eval log is"
    last = member_name(content, content.rfind(SIGNATURE))
    return f"is cut short: it ends at byte {len(content):,}, in or after the member {last[:100]!r}"
