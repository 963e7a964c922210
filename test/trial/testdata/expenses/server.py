"""Serves the folder site, and the expenses in expenses.db, at the HOST:PORT that is its argument."""
import json
import sqlite3
import sys
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

INSERT = """INSERT INTO expense (purpose, vendor, category, day, amount, payment)
    VALUES (:purpose, :vendor, :category, :day, :amount, :payment)"""


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/expenses":
            self.answer("SELECT * FROM expense ORDER BY id DESC", {})
        else:
            super().do_GET()

    def do_POST(self):
        self.answer(INSERT, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def answer(self, statement, values):
        with closing(sqlite3.connect("expenses.db", isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            rows = [dict(row) for row in db.execute(statement, values)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(rows).encode())


host, port = sys.argv[1].split(":")
ThreadingHTTPServer((host, int(port)), partial(Handler, directory="site")).serve_forever()
