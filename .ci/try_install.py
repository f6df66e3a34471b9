"""Runs the demo with an installed `feedhunt`, and fails unless it crawls, searches and serves without a warning."""

import json
import re
import subprocess
import sys
import time
from http.client import HTTPConnection


def call(*args: str) -> str:
    done = subprocess.run([sys.argv[1], *args], capture_output=True, text=True, check=True)
    assert not done.stderr, done.stderr
    return done.stdout


assert "smallweb" in call("sources", "packs")
command = [sys.argv[1], "demo", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
    try:
        said = ""
        while not ((data := re.search(r'--data "(.+)"', said)) and (site := re.search(r"http://([\d.:]+)", said))):
            line = demo.stdout.readline()
            assert line, demo.stderr.read()
            said += line
        deadline = time.monotonic() + 120
        while not json.loads(call("--data", data[1], "search", "garden", "--json"))["total"]:
            assert time.monotonic() < deadline, "the demo indexed nothing"
            time.sleep(1)
        assert "<table" in call("--data", data[1], "spam", "report", "--html")
        connection = HTTPConnection(site[1])
        connection.request("GET", "/?q=garden")
        assert "<mark>" in connection.getresponse().read().decode()
    finally:
        demo.terminate()
    complaints = demo.communicate(timeout=30)[1]
assert not complaints, complaints
assert demo.returncode == 0
