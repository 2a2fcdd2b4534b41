"""Drives a headless Chromium through ChromeDriver, with no more of WebDriver than we use."""
import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from typing import Any

TAB, ENTER, BACKSPACE = "\ue004", "\ue007", "\ue003"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--disable-lcd-text"]


def find_program(name: str) -> str:
    path = shutil.which(os.environ.get(name.upper(), name))
    if path is None:
        raise RuntimeError(f"There is no {name}. Install it, or give its path in {name.upper()}.")
    return path


class Browser(contextlib.ExitStack):
    """One window. Elements are named by CSS selectors."""

    def __init__(self) -> None:
        super().__init__()
        # The driver is local, whatever proxy the environment names.
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            self.start()
        except BaseException:
            self.close()
            raise

    def start(self) -> None:
        # The driver and the browser leave temporary files behind.
        scratch = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        driver = self.enter_context(subprocess.Popen(
            [find_program("chromedriver"), "--port=0"], stdout=subprocess.PIPE, text=True,
            env={**os.environ, "TMPDIR": scratch}))
        self.callback(driver.terminate)
        for line in driver.stdout or ():
            if port := re.search(r"successfully on port (\d+)", line):
                break
        else:
            raise RuntimeError("chromedriver did not start")
        self.address = f"http://127.0.0.1:{port[1]}/session"
        # Chromium refuses to start its sandbox as root.
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self.address += "/" + self.call("", capabilities={"alwaysMatch": {
            "goog:chromeOptions": {"binary": find_program("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"}}})["sessionId"]
        self.callback(self.call, "", "DELETE")

    def call(self, path: str, method: str = "POST", /, **body: Any) -> Any:
        data = json.dumps(body).encode() if method == "POST" else None
        request = urllib.request.Request(self.address + path, data, method=method)
        try:
            with self.opener.open(request, timeout=120) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise RuntimeError(json.load(error)["value"]["message"]) from None

    def emulate(self, width: int = 1280, height: int = 760, scheme: str = "light") -> None:
        self.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params={
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.call("/goog/cdp/execute", cmd="Emulation.setEmulatedMedia", params={
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, url: str) -> None:
        """Loads a page afresh, even if only the fragment differs, and waits until it is drawn."""
        self.call("/url", url="about:blank")
        self.call("/url", url=url)
        self.settle()

    def settle(self) -> None:
        self.run("await new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def run(self, script: str, *args: Any) -> Any:
        """Runs the body of an async function of `args`."""
        return self.call("/execute/sync", args=args,
                         script=f"return (async (...args) => {{ {script} }})(...arguments)")

    def texts(self, selector: str) -> Any:
        return self.run("return [...document.querySelectorAll(args[0])].map(e => e.textContent)",
                        selector)

    def find(self, selector: str, text: str | None = None) -> Any:
        element = self.run("return [...document.querySelectorAll(args[0])]"
                           ".find(e => args[1] === null || e.textContent === args[1])",
                           selector, text)
        if element is None:
            raise RuntimeError(f"There is no {selector} {text!r} in {self.texts(selector)}")
        return element

    def click(self, selector: str, text: str | None = None) -> None:
        (element,) = self.find(selector, text).values()
        self.call(f"/element/{element}/click")

    def type(self, selector: str, text: str) -> None:
        """Replaces the text of a box, key by key."""
        self.run("args[0].focus(); args[0].select()", self.find(selector))
        self.press(BACKSPACE, *text)

    def press(self, *keys: str) -> None:
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": [
            {"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]}])

    def drag(self, selector: str, kind: str, *strokes: tuple[int, int]) -> None:
        """Moves pointers of a kind together, each between two offsets right of the centre."""
        origin = self.find(selector)
        self.call("/actions", actions=[{
            "type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind},
            "actions": [{"type": "pointerMove", "origin": origin, "x": begin, "y": 0},
                        {"type": "pointerDown", "button": 0},
                        {"type": "pointerMove", "origin": origin, "x": end, "y": 0},
                        {"type": "pointerUp", "button": 0}]}
            for number, (begin, end) in enumerate(strokes)])
        self.settle()

    def console(self) -> list[str]:
        """What the page has logged since the last call, errors included."""
        return [entry["message"] for entry in self.call("/se/log", type="browser")]

    def screenshot(self) -> bytes:
        self.settle()
        return base64.b64decode(self.call("/screenshot", "GET"))
