import io
import json
import pickle
import sqlite3
import tarfile
import zipfile
from pathlib import Path
from tempfile import gettempdir
from types import SimpleNamespace

import fsspec
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_flights
from airside.readers.files import archives
from airside.readers.sources import as_input, list_files
from airside.reporting.index import index_page
from airside.reporting.page import Report
from airside.reporting.record import run_record
from airside.storage.record import RunContext
from tests.support import flight, web_server

FILES = {"2018/a.csv": b"one", "2018/b.csv": b"two", "c.csv": b"three"}
CLUTTER = {"README.txt": b"about", "map.png": b"picture", ".DS_Store": b"x", "__MACOSX/2018/._a.csv": b"fork"}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def pack(path, files):
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:" + {".tar": "", ".tgz": "gz"}.get(path.suffix, path.suffix[1:])) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def contents(given, **options):
    files = pickle.loads(pickle.dumps(as_input("flights", given, **options)))
    fetched = {path: remote.fetch() for path, remote in files.remote.items()}
    return [(label, fetched.get(path, path).read_bytes()) for path, label in files.labels().items()]


def record(files):
    return run_record(RunContext({}, "test", trains=False), {"flights": files}, [])


@pytest.mark.parametrize("name", ["f.zip", "F.ZIP", "f.tar", "f.tar.gz", "f.tgz", "f.tar.xz", "f.tar.bz2"])
def test_an_archive_reads_as_the_folder_that_it_holds(tmp_path, name):
    archive = pack(tmp_path / name, dict(reversed((FILES | CLUTTER).items())))
    expected = [(f"{name}/{member}", content) for member, content in FILES.items()]

    assert contents(archive) == contents(tmp_path) == expected
    assert list(list_files("flights", str(tmp_path))) == [str(archive)]
    assert record(as_input("flights", archive))["inputs"]["flights"][2]["file"] == f"{archive.as_posix()}/c.csv"


def test_an_archive_in_an_archive_is_unpacked_and_a_workbook_is_not(tmp_path):
    inner = pack(tmp_path / "day.zip", {"a.csv": b"one"}).read_bytes()

    found = contents(pack(tmp_path / "all.tar", {"./day.zip": inner, "./book.xlsx": inner}))

    assert found == [("all.tar/book.xlsx", inner), ("all.tar/day.zip/a.csv", b"one")]


def test_a_folder_with_its_archive_and_a_renamed_copy_counts_each_file_once(tmp_path):
    folder = write(tmp_path / "in", FILES | {"c (copy).csv": b"three"})
    given = [pack(tmp_path / "a.zip", FILES), folder]

    assert contents(given) == list(FILES.items())
    assert len(record(as_input("flights", given))["copies"]["flights"]) == 4


def test_a_label_stays_when_another_day_is_added(tmp_path):
    before = contents(write(tmp_path, {"06/01/a.csv": b"one"}))

    assert contents(write(tmp_path, {"07/01/a.csv": b"two"}))[:1] == before == [("06/01/a.csv", b"one")]


def test_files_that_differ_only_in_their_last_byte_are_both_kept(tmp_path):
    assert len(contents(write(tmp_path, {"a.csv": bytes(10**5) + b"1", "b.csv": bytes(10**5) + b"2"}))) == 2


@pytest.mark.parametrize("name", ["f.zip", "f.tar"])
@pytest.mark.parametrize("member", ["../out.csv", "a/../../out.csv", "..\\out.csv", "C:/out.csv", "{folder}/out.csv"])
def test_a_member_that_would_land_outside_is_refused(tmp_path, name, member):
    with pytest.raises(AirsideError, match=rf"{name} holds .* outside"):
        contents(pack(tmp_path / name, {member.format(folder=tmp_path): b"x"}))
    assert not (tmp_path / "out.csv").exists()


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)

    with pytest.raises(AirsideError, match=r"f\.zip unpacks to over"):
        contents(pack(tmp_path / "f.zip", {"a.csv": bytes(600), "b.csv": bytes(600)}))


@pytest.mark.parametrize(("name", "kept"), [("f.zip", 100), ("f.tar.gz", -6), ("f.tar", 1024), ("f.tar", 1100)])
def test_an_archive_that_is_cut_short_stops_the_run_or_is_told(tmp_path, name, kept):
    archive = pack(write(tmp_path, {"d.csv": b"four"}) / name, FILES)
    archive.write_bytes(archive.read_bytes()[:kept])

    with pytest.raises(AirsideError, match=rf"{name} cannot be unpacked.*skip_damaged_files"):
        contents(tmp_path)
    assert f"{name} (damaged)" in record(as_input("flights", tmp_path, skip_damaged=True))["notices"][0]


def test_a_message_names_the_member_and_no_temporary_path(tmp_path):
    with pytest.raises(AirsideError) as caught:
        read_flights(pack(tmp_path / "flights.zip", {"2018/x.csv": b""}))

    assert str(caught.value).startswith("flights.zip/2018/x.csv is empty")
    assert gettempdir() not in str(caught.value)


def test_linked_folders_are_followed_once_and_a_broken_link_is_told(tmp_path):
    folder, elsewhere = write(tmp_path / "in", {"a.csv": b"one"}), write(tmp_path / "disk", {"b.csv": b"two"})
    write(tmp_path, {"unrelated.csv": b"three"})
    for link, target in {"june": elsewhere, "loop": folder, "up": tmp_path, "july": "gone", "self": "self"}.items():
        (folder / link).symlink_to(target)
    (elsewhere / "back").symlink_to(folder)

    assert contents(folder) == contents(folder / "**/*.csv") == [("a.csv", b"one"), ("june/b.csv", b"two")]
    assert contents(folder / "**/ju?e") == [("june/b.csv", b"two")]
    assert as_input("flights", folder).unread == {"july": "a broken link", "self": "a broken link"}


def test_what_was_not_read_stands_in_every_headline(tmp_path):
    folder = write(tmp_path / "in", FILES | CLUTTER | {"old.7z": b"7z", "run.mat": b"MATLAB"})
    files = as_input("flights", folder).with_skipped(
        ["c.csv", "site.yml", "x_system.txt", "2018/a.csv"],
        ["no layout fits its columns (a, b)", "not a file of flights", "a WindScanner side file", ""],
    )
    report = Report("Holding", "Nine flights held.", "", False, {}, [], {}, record(files))
    report.save(tmp_path)

    (notice,) = report.all_notices
    assert notice.startswith("3 files given as flights were not read: old.7z (the format .7z")
    assert "c.csv (no layout fits its columns)" in notice
    assert json.loads((tmp_path / "metrics.json").read_bytes())["headline"] == f"Nine flights held. {notice}"
    assert notice in report.html()
    saved = {f"holding/{path.name}": path.read_bytes() for path in tmp_path.glob("*.json")}
    assert notice in index_page(["holding"], saved.get, {})


def test_documents_and_pictures_raise_no_notice(tmp_path):
    assert record(as_input("flights", write(tmp_path, FILES | CLUTTER)))["notices"] == []


def test_data_with_a_name_like_a_documents_is_kept(tmp_path):
    files = {"citation_x.csv": b"one", "license_holders.csv": b"two", "ogimet.html": b"three"}

    assert contents(write(tmp_path, files | {"LICENSE": b"MIT", "CITATION.cff": b"cff"})) == list(files.items())


def test_only_files_of_a_foreign_format_are_refused_by_name(tmp_path):
    with pytest.raises(AirsideError, match=r"old\.7z: the format \.7z"):
        contents(write(tmp_path, {"old.7z": b"7z"}))


@pytest.fixture(params=["memory", "file", "http"])
def served(request, tmp_path):
    """The URL of a folder, and a function that writes into it."""
    if request.param == "memory":
        store = fsspec.filesystem("memory")
        yield f"memory://{tmp_path.name}", lambda name, content: store.pipe(f"/{tmp_path.name}/{name}", content)
        store.rm(f"/{tmp_path.name}", recursive=True)
    elif request.param == "file":
        yield tmp_path.as_uri(), lambda name, content: write(tmp_path, {name: content})
    else:
        with web_server(tmp_path) as (url, _):
            yield f"{url}/in", lambda *file: write(tmp_path / "in", dict([file]))


def test_a_url_names_a_file_a_folder_or_a_glob_and_a_change_shows(served, tmp_path_factory):
    url, put = served
    archive = pack(tmp_path_factory.mktemp("packed") / "z.zip", {"d.csv": b"four"})
    for name, content in (FILES | CLUTTER | {"z z.zip": archive.read_bytes()}).items():
        put(name, content)

    assert contents(url) == [*FILES.items(), ("z z.zip/d.csv", b"four")]
    assert contents(f"{url}/2018/*.csv") == [("a.csv", b"one"), ("b.csv", b"two")]
    before = list_files("flights", url)
    put("c.csv", b"changed")
    assert contents(f"{url}/c.csv") == [("c.csv", b"changed")]
    assert [Path(name).name for name, mark in list_files("flights", url).items() if mark != before[name]] == ["c.csv"]
    with pytest.raises(AirsideError, match=r"flights: .*nothing\.csv"):
        contents(f"{url}/nothing.csv")


@pytest.mark.parametrize("served", ["http"], indirect=True)
def test_a_password_or_signature_in_a_url_is_not_recorded(served):
    url, put = served
    put("a.csv", b"one")
    signed = url.replace("://", "://me:secret@") + "/{}.csv?signature=secret"

    files = as_input("flights", signed.format("a"))
    with pytest.raises(AirsideError) as caught:
        as_input("flights", signed.format("b"))

    assert files.remote[files.paths[0]].fetch().read_bytes() == b"one"
    assert "secret" not in f"{files} {record(files)} {caught.value} {list_files('flights', signed.format('a'))}"


IN_MEMORY = {
    "frame": lambda table: table,
    "indexed": lambda table: table.set_index("timestamp"),
    "traffic": lambda table: SimpleNamespace(data=table),
    "chunks": lambda table: iter([table[:50], table[50:]]),
    "partitions": lambda table: {"2018/a": lambda: table[:50], "2018/b": table[50:]},
}


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_a_table_in_memory_reads_as_its_file(tmp_path, kind):
    table = flight(seconds=600)
    table.to_parquet(tmp_path / "a.parquet")

    read = read_flights(list(map(str, as_input("flights", IN_MEMORY[kind](table)).paths)))

    names = ["timestamp", "latitude", "altitude"]
    pd.testing.assert_frame_equal(read[names], read_flights(tmp_path)[names])


def test_a_column_of_mixed_types_from_sqlite_survives():
    connection = sqlite3.connect(":memory:")
    table = pd.read_sql("select 400123 as icao24 union all select '400abc' union all select null", connection)
    connection.close()

    assert pd.read_parquet(as_input("flights", table).paths[0])["icao24"].tolist() == ["400123", "400abc", None]


def test_what_is_no_table_is_refused():
    with pytest.raises(AirsideError, match="flights: an object of type int"):
        as_input("flights", 3)
