"""A real JupyterLab on a loopback port, and a page of it in Chromium that can reach nothing else."""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import contextmanager

import nbformat
from chromium import open_browser
from harness import wait_for

PATIENCE_SECONDS = 120

_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Every cell stays in the page, also when it is scrolled away.
    "notebook-extension/tracker": {"windowingMode": "none"},
}
_NOTEBOOK = "window.jupyterapp.shell.currentWidget"


@contextmanager
def server(folder):
    """Gives its address and its token."""
    for name, settings in _SETTINGS.items():
        file = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
    names = ("CONFIG", "DATA", "RUNTIME")
    environment = {f"JUPYTER_{name}_DIR": str(folder / name.lower()) for name in names}
    environment |= {
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / "workspaces"),
        "IPYTHONDIR": str(folder / "ipython"),
        "JUPYTER_TOKEN": secrets.token_hex(16),
    }
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}", "--ServerApp.terminals_enabled=False"),
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    with open(folder / "server.log", "w") as log:
        process = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)

    def port():
        assert process.poll() is None, (folder / "server.log").read_text()
        told = folder / f"runtime/jpserver-{process.pid}.json"
        return told.exists() and told.read_text().endswith("}") and json.loads(told.read_text())["port"]

    try:
        yield f"http://127.0.0.1:{wait_for(port, 'JupyterLab', PATIENCE_SECONDS)}", environment["JUPYTER_TOKEN"]
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


class Notebook:
    def __init__(self, page, address, token):
        self.page = page
        self.foreign_requests = []
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.context.route(re.compile(f"^(?!{re.escape(address)}/)"), self._refuse)
        own_sockets = address.replace("http", "ws") + "/"
        page.on("websocket", lambda ws: ws.url.startswith(own_sockets) or self.foreign_requests.append(ws.url))
        page.goto(f"{address}/lab/tree/test.ipynb?token={token}")
        self._wait_for_kernel()
        self.command("application:toggle-left-area")

    def _refuse(self, route):
        self.foreign_requests.append(route.request.url)
        route.abort()

    def _wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus == 'connected' && {kernel}.status == 'idle'")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, a]) => { await window.jupyterapp.commands.execute(name, a) }", [name, arguments]
        )

    def start(self, source):
        """Runs it in a new last cell, and gives that cell's outputs."""
        index = self.page.evaluate(
            f"""source => {{
                const notebook = {_NOTEBOOK}.content, index = notebook.widgets.length;
                notebook.model.sharedModel.addCell({{cell_type: 'code', source, metadata: {{trusted: true}}}});
                notebook.activeCellIndex = index;
                window.lastRun = window.jupyterapp.commands.execute('notebook:run-cell');
                return index;
            }}""",
            source,
        )
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-Cell-outputArea")

    def finish(self):
        self.page.evaluate("window.lastRun = window.lastRun.then(() => { window.lastRun = null }), null")
        self.page.wait_for_function("window.lastRun === null")

    def run(self, source):
        outputs = self.start(source)
        self.finish()
        return outputs

    def save(self):
        self.page.evaluate(f"{_NOTEBOOK}.context.save()")

    def reload(self):
        self.save()
        self.page.reload()
        self._wait_for_kernel()

    def held(self):
        """How many DOM nodes and listeners the page holds, attached or not: the least of a few counts."""
        tools = self.page.context.new_cdp_session(self.page)
        counts = []
        for _ in range(3):
            tools.send("HeapProfiler.collectGarbage")
            counts.append(tools.send("Memory.getDOMCounters"))
        tools.detach()
        return {kind: min(count[kind] for count in counts) for kind in ("nodes", "jsEventListeners")}


@contextmanager
def open_notebook(folder):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    title = nbformat.v4.new_markdown_cell("# Plots")
    nbformat.write(nbformat.v4.new_notebook(cells=[title], metadata=kernel), folder / "test.ipynb")
    with open_browser() as browser, server(folder) as (address, token):
        yield Notebook(browser.new_page(viewport={"width": 1150, "height": 1300}), address, token)
