#!/usr/bin/python3
"""A stand-in for prlctl. It logs each call, and runs the guest's server that it is given on the test's desktop."""
import base64, hashlib, os, re, signal, subprocess, sys, time

VM, OTHER, SNAPSHOT = ["{%s-7d57-4b19-9a82-15940f38e7f0}" % (digit * 8) for digit in "123"]
os.chdir(os.environ["PRLCTL_DIR"])
verb, args = sys.argv[1], sys.argv[2:]
with open("calls", "a") as log:
    print(" ".join([verb] + args[:2 if verb == "exec" else None]).replace(VM, "VM").replace(SNAPSHOT, "OURS"), file=log)
if os.path.exists("fail-" + (args[1] if verb == "exec" else verb)):
    sys.exit("Failed: the operation could not be completed.")
while os.path.exists("hold-" + verb):
    time.sleep(0.02)

if verb == "list":
    print("STATUS       UUID                                    NAME")
    print("running      %s  Windows 11 copy" % OTHER)
    print("%-12s %s  Windows 11" % (open("status").read(), VM))
elif args[0] != VM:
    sys.exit("Failed to get VM config.")
elif verb == {"stopped": "start", "suspended": "resume"}.get(open("status").read()):
    open("status", "w").write("running")
elif verb == "snapshot":
    print("Creating the snapshot...\nThe snapshot with id %s has been successfully created." % SNAPSHOT)
elif verb == "snapshot-switch" and args[1:] == ["-i", SNAPSHOT]:
    if os.path.exists("pid"):
        os.killpg(int(open("pid").read()), signal.SIGKILL)
        os.remove("pid")
    open("status", "w").write("suspended")
    open("calls", "a").write("reverted\n")
elif verb == "exec" and args[1] == "powershell.exe":
    assert len(" ".join(args)) < 1000, "The real one hangs on a long command."
    loader = base64.b64decode(args[-1]).decode("utf-16-le")
    script = sys.stdin.buffer.read(int(re.search(r"ReadBytes\((\d+)\)", loader)[1])).decode()
    token, binary = sys.stdin.buffer.read(int(re.search(r"ReadBytes\((\d+)\)", script)[1])), sys.stdin.buffer.read()
    assert hashlib.sha256(binary).hexdigest().upper() in script and token.decode() not in script
    for name, content in {"token": token, "guest": binary}.items():
        with open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o700), "wb") as file:
            file.write(content)
    command = re.search(r"headless \$exe (.*)\"", script)[1].replace(":5000", "127.0.0.1:0").replace("$dir\\", "").split()
    server = subprocess.Popen(["./guest"] + command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True)
    open("pid", "w").write(str(server.pid))
    print("guest", server.stderr.readline().decode().split()[-1])
elif [verb] + args[1:] not in (["exec", "cmd.exe", "/c", "ver"], ["snapshot-delete", "-i", SNAPSHOT]):
    sys.exit("The stand-in does not take this call.")
