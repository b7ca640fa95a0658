# Runs a command with a real terminal as its stdin and stderr. Usage: typist.py STEPS COMMAND ARGS..., where STEPS
# is a JSON array of [text to wait for, seconds to think, keys]. Prints the status, stdout and screen as JSON.
import json
import os
import pty
import select
import subprocess
import sys
import time

ours, theirs = pty.openpty()
child = subprocess.Popen(sys.argv[2:], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE)
screen = b""
try:
    for cue, seconds, keys in json.loads(sys.argv[1]):
        start = len(screen)
        while cue.encode() not in screen[start:]:
            if not select.select([ours], [], [], 10)[0]:
                sys.exit(f"never saw {cue!r} in {screen!r}")
            screen += os.read(ours, 65536)
        time.sleep(seconds)
        os.write(ours, keys.encode())
    stdout = child.communicate(timeout=10)[0]
finally:
    child.terminate()
while select.select([ours], [], [], 0)[0]:
    screen += os.read(ours, 65536)
print(json.dumps({"status": child.returncode, "stdout": stdout.decode(), "screen": screen.decode()}))
