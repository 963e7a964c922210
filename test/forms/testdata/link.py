"""A desktop form's link to the test, whose address is the program's argument."""
import json
import sys
import urllib.request

# How long a dependent list takes to fill, and a lazy one to load its next options, in milliseconds.
DELAY = 600
PAGE = 14

opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
form = json.load(opener.open(sys.argv[1] + "/form"))


def post(path, body):
    opener.open(sys.argv[1] + path, json.dumps(body).encode()).close()


def publish(view):
    """Sends a view, and returns whether more are wanted."""
    post("/view", view)
    return form["watched"]
