import json
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

KILLS = 20


def test_a_run_that_is_killed_again_and_again_ends_as_a_clean_one(
    reference, prepare, program, check, tmp_path
):
    work = sum(json.loads(path.read_bytes())["seconds"] for path in reference.rglob("*.cost.json"))
    rng, kills, runs = random.Random(0), 0, 0
    while kills < KILLS:
        folder = tmp_path / str(runs := runs + 1)
        command = [program, "resume", *prepare(folder)]
        while True:
            with (tmp_path / "log").open("w") as log:
                process = subprocess.Popen(command, cwd=folder, stderr=log, start_new_session=True)
            try:
                code = process.wait(rng.uniform(0, work / 5) if kills < KILLS else None)
                break
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                kills += 1
                check(folder, finished=False)
                print(f"Kill {kills}: {len(list(folder.rglob('*.cost.json')))} jobs were done")
        assert code == 0, (tmp_path / "log").read_text()
        check(folder)


def test_a_full_disk_leaves_nothing_that_looks_whole(prepare, program, check, tmp_path):
    """The disk is a tmpfs in a mount namespace. It grows after each failure."""
    holding = f"mount -t tmpfs -o size=1m disk {tmp_path} && echo mounted && exec sleep infinity"
    holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", holding], stdout=subprocess.PIPE)
    try:
        assert holder.stdout.readline() == b"mounted\n"
        inside = ["nsenter", "--target", str(holder.pid), "--user", "--mount", "--preserve-credentials"]
        folder = Path(f"/proc/{holder.pid}/root{tmp_path}")
        command = [*inside, "env", f"--chdir={tmp_path}", program, "resume", *prepare(folder)]
        told = 0
        for size in ("100k", "250k", "400k", "600k", "900k", "60m", "330m", "2g"):
            subprocess.run([*inside, "mount", "-o", f"remount,size={size}", tmp_path], check=True)
            done = subprocess.run(command, capture_output=True, text=True)
            print(size, done.returncode, [line for line in done.stderr.splitlines() if "Error" in line][:3])
            assert (done.returncode == 0) == (size == "2g"), done.stderr
            check(folder, finished=size == "2g")
            told += "is full. Free some space and run again" in done.stderr
        assert told
    finally:
        holder.kill()
