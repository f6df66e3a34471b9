"""Throwaway OpenSearch nodes on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import requests

from tests.support.command import eventually
from tests.support.postgres import CACHE, free_port

HOME = Path(os.environ.get("OPENSEARCH_HOME") or CACHE / "opensearch/libexec/opensearch")
# In a short run, the optimising compiler costs more than it saves.
QUICK_START = ("-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=200m")


class OpenSearch:
    """One cluster. Every node holds data and may become the manager."""

    def __init__(self, nodes=1, java_options=QUICK_START):
        assert HOME.is_dir(), "OpenSearch is not installed; run tests/support/install_servers.sh"
        ports = set()
        while len(ports) < 2 * nodes:
            ports.add(free_port())
        self._ports, self._peer_ports = list(ports)[:nodes], list(ports)[nodes:]
        self.urls = [f"http://127.0.0.1:{port}" for port in self._ports]
        self.processes, self._java_options = {}, java_options

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="feedhunt-opensearch-"))
        self._folder.chmod(0o755)
        try:
            for name in ("plugins", "extensions"):
                (HOME / name).mkdir(exist_ok=True)
            self.start(*range(len(self.urls)))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for node in list(self.processes):
            self.kill(node)
        shutil.rmtree(self._folder)

    def url(self, index):
        return ",".join(f"{url}/{index}" for url in self.urls)

    def start(self, *nodes):
        for node in nodes:
            self.processes[node] = self._launch(node)
        eventually(self._has_formed, seconds=300)

    def kill(self, node):
        process = self.processes.pop(node)
        process.kill()
        process.wait()

    def ask(self, method, path, node=None, **body):
        with requests.Session() as session:
            session.trust_env = False
            url = self.urls[min(self.processes) if node is None else node]
            return session.request(method, url + path, json=body or None, timeout=90).json()

    def _has_formed(self):
        for node, process in self.processes.items():
            assert process.poll() is None, (self._folder / f"node{node}/output").read_text()[-3000:]
        with suppress(requests.ConnectionError):
            healths = [self.ask("GET", "/_cluster/health", node) for node in self.processes]
            return all(health.get("number_of_nodes") == len(self.processes) for health in healths)

    def _launch(self, node):
        folder = self._folder / f"node{node}"
        user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}  # it refuses to run as root
        if not folder.exists():
            self._configure(node, folder)
            for path in (folder, *folder.rglob("*")) if user else ():
                shutil.chown(path, user["user"])
        env = {"PATH": os.environ["PATH"], "OPENSEARCH_PATH_CONF": folder / "config", "OPENSEARCH_TMPDIR": folder}
        if (java := HOME.parent.parent / "lib/jvm").is_dir():
            env["OPENSEARCH_JAVA_HOME"] = java
        with (folder / "output").open("w") as output:
            return subprocess.Popen(
                [HOME / "bin/opensearch"], env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **user
            )

    def _configure(self, node, folder):
        config = shutil.copytree(HOME / "config", folder / "config")
        options = [line for line in (config / "jvm.options").read_text().splitlines() if "gc.log" not in line]
        (config / "jvm.options").write_text("\n".join([*options, *self._java_options]))
        settings = {
            "node.name": f"node{node}",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "network.host": "127.0.0.1",
            "http.port": self._ports[node],
            "transport.port": self._peer_ports[node],
            "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in self._peer_ports],
            "cluster.initial_cluster_manager_nodes": [f"node{n}" for n in range(len(self.urls))],
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))
