"""Sets up and scores a task on the host, as Windows Agent Arena's own code does. It knows nothing of Reprise."""
import json, os, sqlite3, sys, urllib.request

task = json.load(open(os.environ["WAA_TASK"], encoding="utf-8"))
db = sqlite3.connect(task["evaluator"]["result"]["path"], timeout=60)
if sys.argv[1] == "setup":
    with db:
        db.execute("DELETE FROM visit")
    for step in task["config"]:
        body = json.dumps(step["parameters"]).encode()
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(os.environ["WAA_URL"] + "/setup/" + step["type"], body)
else:
    rows = db.execute("SELECT p.mrn, v.reason, v.note FROM visit v JOIN patient p ON p.id = v.patient_id").fetchall()
    print("Found", len(rows), "visits.")
    print(float(rows == [tuple(task["evaluator"]["expected"])]))
