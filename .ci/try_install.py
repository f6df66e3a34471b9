"""Runs the demo with an installed `feedhunt`, and fails unless it crawls, searches and serves without a warning."""

import json
import re
import shlex
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection

PATIENCE = 120


def call(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE)
    assert not done.stderr, done.stderr
    return done.stdout


assert "smallweb" in call(sys.argv[1], "sources", "packs")
command = [sys.argv[1], "demo", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
    # Ending the demo ends every wait below.
    watchdog = threading.Timer(PATIENCE, demo.kill)
    watchdog.start()
    try:
        said = ""
        while not (hint := re.search(r"^  (.+) search garden$", said, re.MULTILINE)):
            line = demo.stdout.readline()
            assert line, f"the demo suggested no search:\n{said}{demo.stderr.read()}"
            said += line
        feedhunt = shlex.split(hint[1])
        while not json.loads(call(*feedhunt, "search", "garden", "--json"))["total"]:
            assert demo.poll() is None, "the demo indexed nothing"
            time.sleep(1)
        assert "<table" in call(*feedhunt, "spam", "report", "--html")
        connection = HTTPConnection(re.search(r"http://([\d.:]+)", said)[1])
        connection.request("GET", "/?q=garden")
        assert "<mark>" in connection.getresponse().read().decode()
    finally:
        watchdog.cancel()
        demo.terminate()
    complaints = demo.communicate(timeout=30)[1]
assert not complaints, complaints
assert demo.returncode == 0
