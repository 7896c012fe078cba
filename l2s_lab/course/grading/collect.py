"""`l2s-lab collect`: sort the archive that Canvas or Moodle makes into the students' folders."""

import json
import re
import zlib
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

from l2s_lab.course.commands import say
from l2s_lab.course.grading.course import Course, digest
from l2s_lab.course.saved.folders import files_in
from l2s_lab.files import replace

MAX_BYTES, MAX_FILES = 10**9, 20_000  # unpacked, with the archives that students hand in
# How each service names a file. It needs the `prefix` again, to match feedback to the file.
SERVICES = {
    "Moodle": r"(?P<prefix>(?P<name>[^/_]*)_(?P<id>\d+)_assignsubmission_file)"
    r"(?:_?/|_)(?P<file>.+)",
    "Canvas": r"(?!(LATE_)?anon_)(?P<prefix>(?P<name>[^/]+?)(_LATE)?_(?P<id>\d+)_\d+)"
    r"_(?P<file>[^/]+)",
}
UNREADABLE = BadZipFile, EOFError, OSError, RuntimeError, zlib.error


def collect(args: Namespace) -> int:
    course = Course.at(args.folder)
    assignment, known = course.existing(args.name), collected(course, args.name)
    with TemporaryDirectory(prefix=".", dir=course.root) as scratch:
        try:
            with ZipFile(args.archive) as archive:
                senders, problems = _unpack(archive, Path(scratch), known)
        except BadZipFile:
            raise ValueError(f"{args.archive} is damaged, or is no zip archive.") from None
        for student, sender in sorted(senders.items()):
            new, folder = Path(scratch, student), course.path("submitted", args.name, student)
            sender["digest"] = digest(new)
            # If the student sent nothing new, any repair that the instructor made there stays.
            if sender["digest"] != known.get(student, {}).get("digest") or not folder.exists():
                if folder.exists():
                    print(f"{student}: the earlier files are now in {course.set_aside(folder)}.")
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
            found = assignment.find(folder).values()
            problems += [f"{student}: {one}" for one in found if isinstance(one, str)]
            used = list(dict.fromkeys(one.file for one in found if not isinstance(one, str)))
            others = [file for file in files_in(folder) if file not in used]
            late = any("_LATE_" in prefix for prefix in sender["files"].values())
            said = f"{student}{' (late)' * late}: {', '.join(used) or 'nothing to grade'}."
            print(said + f" Kept, but not graded: {', '.join(others)}." * bool(others))
    if senders:
        (record := _record(course, args.name)).parent.mkdir(exist_ok=True)
        replace(record, json.dumps(known | senders, indent=1).encode())
    say([f"Students: {len(senders)}. Problems: {len(problems)}.", *problems])
    return int(bool(problems) or not senders)


def collected(course: Course, name: str) -> dict[str, Any]:
    """For each student: the `service`, their `id` there, and the prefixes of their `files`."""
    return json.loads(path.read_bytes()) if (path := _record(course, name)).exists() else {}


def _record(course: Course, name: str) -> Path:
    return course.root / "collected" / f"{name}.json"


def _unpack(
    archive: ZipFile, target: Path, known: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Give each student a folder. Returns their records, and a sentence on each file left out."""
    senders: dict[str, Any] = {}
    students = {(one["service"], one["id"]): student for student, one in known.items()}
    problems, sizes = [], _within_limits(archive, [])
    for member in archive.infolist():
        path = member.filename
        if member.is_dir() or re.search(r"(^|/)(__MACOSX/|\.[^/]*$)", path):
            continue
        matches = ((s, re.search(f"(?:^|/){form}$", path)) for s, form in SERVICES.items())
        service, found = next((pair for pair in matches if pair[1]), ("", None))
        if not found or Path(found["file"]).name == "timestamp.txt":  # It sets the time.
            problems.append(f"{path!r} was left out: it is not named as a student's upload is.")
            continue
        name = re.sub(r"[^\w]+", "-", found["name"]).strip("-")[:60]
        student = students.setdefault((service, found["id"]), f"{name}_{found['id']}")
        file = re.sub(r"-\d+(?=\.py$)", "", found["file"])  # Canvas numbers a second upload.
        member.filename = (
            f"{found['prefix']}_{file}" if (target / student / file).exists() else file
        )
        try:
            unpacked = Path(archive.extract(member, target / student))  # It drops any "..".
            senders.setdefault(student, {"service": service, "id": found["id"], "files": {}})
            if unpacked.suffix.lower() == ".zip":
                with ZipFile(unpacked) as inner:
                    sizes = _within_limits(inner, sizes)
                    inner.extractall(unpacked.with_suffix(""))
                unpacked.unlink()
                unpacked = unpacked.with_suffix("")
            top = unpacked.relative_to(target / student).parts[0]
            senders[student]["files"][top] = found["prefix"]
        except UNREADABLE as error:
            problems.append(f"{path!r} could not be unpacked: {error}")
    return senders, problems


def _within_limits(archive: ZipFile, sizes: list[int]) -> list[int]:
    """Add this archive's file sizes to those so far. `zipfile` holds each file to its size."""
    sizes = sizes + [member.file_size for member in archive.infolist()]
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise ValueError(
            f"With {Path(archive.filename or '').name} unpacked, there would be over "
            f"{MAX_BYTES / 1e9:g} GB or {MAX_FILES:,} files. Nothing was collected."
        )
    return sizes
